//! Errors that tell of the model's provider or of the judge, and not of the agent.

use hcl_base::text::regex;

/// Whether a message starts with such an exception. One that an assertion only quotes is none.
pub fn is_outage(message: &str) -> bool {
    let message = message.trim_start();
    is_named(message) || is_from_javascript(message)
}

/// Whether a table's `error` says that the judge gave no grade. "The judge failed the answer" does not.
pub fn is_of_judge(message: &str) -> bool {
    let failure = regex!(
        r"(?xi-u) ^ (?: llm[\ _-]? )? (?: judge | grader | grading | scorer | evaluator ) [\ _-]?
        (?: call\ | model\ )? (?: error | exception | timeout | timed\ out | crashed | unavailable | is\ down
          | failed (?: \s* (?: [:(.] | $ ) | \ (?: to | with | after ) \b ) )"
    );
    failure.is_match(message.trim_start())
}

fn is_named(message: &str) -> bool {
    let exception = regex!(
        r#"(?x-u) ^ (?: failed\ on\ \w+\ with\ " )? (?: \w+\. )*
        (?: RateLimit (?: Error | Exception ) | OverloadedError | ThrottlingException
          | API (?: Connection | ConnectionTimeout | Timeout ) Error
          | Model (?: RateLimit | QuotaExceeded | Unavailable | Overloaded | Server | Connection | Timeout ) Error
          | ServiceUnavailableError | api_core\.exceptions\. (?: ResourceExhausted | ServiceUnavailable )
          | (?: openai | anthropic | litellm ) \. (?: \w+\. )* InternalServerError
          | (?: APIStatusError:\ Error\ code | ModelHTTPError:\ status_code ) :\ (?: 429 | 5\d\d )
        ) \b"#
    );
    exception.is_match(message)
}

/// OpenAI's and Anthropic's errors are all named `Error`, and start with the status. Vercel's SDK
/// retries only what is the provider's fault.
fn is_from_javascript(message: &str) -> bool {
    let exception = regex!(
        r"(?x-u) ^
        (?: Error:\ (?: 429\x20 | Connection\ error\.
              | 5\d\d\ (?: \{ | status\ code | The\ server | (?i: internal\ server | bad\ gateway | service\ unavailable | overloaded ) ) )
          | AI_RetryError:\ Failed\ after\ \d+\ attempts\.\ Last\ error
          | AI_APICallError:\ (?i: rate\ limit | too\ many\ requests | overloaded | cannot\ connect\ to\ API )
        )"
    );
    exception.is_match(message)
}
