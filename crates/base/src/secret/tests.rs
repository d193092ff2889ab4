use super::{Masker, Strength, find};

fn mask(text: &str) -> String {
    let mut masked = text.to_owned();
    Masker::default().mask(&mut masked);
    let mut again = masked.clone();
    Masker::default().mask(&mut again);
    assert_eq!(again, masked);
    assert!(find(&masked, Strength::Sure).is_empty());
    masked
}

/// Built here, so that no scanner takes this file for a leak.
fn filler(length: usize) -> String {
    "Qz7Lm2Xv9Kp4".chars().cycle().take(length).collect()
}

#[test]
fn credentials_are_masked_wherever_they_stand() {
    let prefixes =
        "sk-ant-api03- sk-proj- sk- sk-or-v1- gsk_ xai- hf_ ghp_ github_pat_ xoxb-1- AIza ya29.";
    let mut keys: Vec<_> = prefixes
        .split(' ')
        .map(|prefix| format!("{prefix}{}", filler(40)))
        .collect();
    keys.push(format!("AKIA{}", filler(16).to_uppercase()));
    keys.push(format!("eyJ{0}.eyJ{0}.{0}", filler(20)));
    keys.push(format!("cio{}", filler(32)));
    keys.push(format!("M{}.G{}.{}", filler(25), filler(5), filler(38)));
    keys.push(format!("{}.atlasv1.{}", filler(14), filler(64)));
    keys.push(format!("fm2_{0}+{0}", filler(40)));
    for key in keys {
        for (before, after) in [
            ("", ""),
            ("use ", "."),
            (r#"{"a":"x\n"#, r#"\n"}"#),
            ("?k%3D", "&b"),
            ("密钥", "。"),
        ] {
            assert_eq!(
                mask(&format!("{before}{key}{after}")),
                format!("{before}[REDACTED]{after}")
            );
        }
    }
}

#[test]
fn values_are_masked_by_their_context() {
    let contexts = [
        ("Authorization: Bearer ", "\n"),
        ("postgres://app:", "@db/main"),
        (r"https:\/\/app:", r"@db\/main"),
        ("export STRIPE_KEY=", " && run"),
        (r#"{"command": "APP_SECRET=\""#, r#"\" run"}"#),
        (r#"{\"api_key\": \""#, r#"\"}"#),
        ("aws_secret_access_key = ", ""),
        ("x-api-key: ", ""),
        ("TOKEN=", ""),
        ("SECRET_KEY_BASE=", ""),
        ("API_KEY_2=", ""),
        ("SEND_TO_TOKEN=", ""),
        ("?access_token=${T}&api_key=", ""),
        ("CACHE_KEY=users;APP_SECRET=", ""),
        ("A_KEY=read(x),B_KEY=", ""),
        (r#"os.environ["AZURE_API_KEY"] = ""#, "\""),
        ("headers['x-api-key'] = '", "'"),
        ("api_key: str = \"", "\""),
        ("const API_KEY: string = \"", "\";"),
        (r#"{"token": ""#, "\"}"),
        ("https://example.com/x?token=", ""),
        ("curl -s -u admin:", " https://example.com"),
        ("run --api-key ", " now"),
        ("Cookie: theme=dark; session=", "; a=b"),
        ("git clone https://", "@github.com/a/b"),
        ("aws configure set aws_secret_access_key ", ""),
        ("MISTRAL_API_KEY_PROD=", ""),
        ("ENV MISTRAL_API_KEY ", "\n"),
        (r#"os.getenv("AZURE_API_KEY", ""#, "\")"),
        ("Client(api_key=SecretStr(\"", "\"))"),
        ("apiKey := \"", "\""),
        ("'api_key' => '", "'"),
        ("\x1b[01;31mX_API_KEY\x1b[m\x1b[K=", ""),
        (r#"{"name": "MISTRAL_API_KEY", "value": ""#, "\"}"),
        ("mysql -uroot -p", " db"),
        ("stripeKey: '", "',"),
        ("Ocp-Apim-Subscription-Key: ", ""),
        ("Authorization: SSWS ", ""),
        ("https://a.example/b?sv=1&sig=", "&se=2"),
        ("https://a.example/b?X-Amz-Signature=", ""),
        ("Endpoint=sb://a;SharedAccessKey=", ";EntityPath=b"),
        ("//registry.example/:_authToken=", ""),
        ("The token is ", "."),
        ("gh secret set DEPLOY_TOKEN --body ", ""),
        (r#"{"ParameterKey":"DbPassword","ParameterValue":""#, "\"}"),
        ("<ApiKey>", "</ApiKey>"),
        ("<name>fs.secret.key</name>\n  <value>", "</value>"),
        (
            r#"{"Name": "/db/password", "Type": "SecureString", "Value": ""#,
            "\"}",
        ),
        ("data:\n  DATABASE_URL: ", "\nkind: Secret\n"),
        (r#"{"kind": "Secret", "data": {"url": ""#, "\"}}"),
        ("A temporary password is generated for root@localhost: ", ""),
        ("Unseal Key 1: ", "\n"),
        ("https://eth.g.alchemy.com/v2/", ""),
        (r#"<add key="MailToken" value=""#, "\"/>"),
    ];
    for (before, after) in contexts {
        assert_eq!(
            mask(&format!("{before}{}{after}", filler(24))),
            format!("{before}[REDACTED]{after}")
        );
    }
}

#[test]
fn a_password_may_be_a_plain_word() {
    for (before, after) in [
        ("<password>", "</password>"),
        ("machine a.example\n  login bob\n  password ", "\n"),
        ("CREATE USER a IDENTIFIED BY '", "';"),
        ("ALTER ROLE a WITH PASSWORD '", "';"),
        ("Server=a;Uid=b;Pwd=", ";Encrypt=yes"),
        ("PGPASSWORD=", " psql"),
        ("sshpass -p ", " ssh a"),
        ("redis-cli -h a -a ", " ping"),
        ("docker login -u a -p ", ""),
        ("sqlplus -s scott/", "@orcl"),
        ("CREATE LOGIN a WITH PASSWORD = N'", "';"),
        (r#"["mongosh", "--password", ""#, "\"]"),
        ("get(url, auth=('a', '", "'))"),
        ("- name: DB_PASSWORD\n  value: ", "\n"),
        (r#"{"password": ""#, "\"}"),
        ("db:\n  password: ", "\n"),
        (r"env:\n  DB_PASSWORD: ", r"\n"),
    ] {
        assert_eq!(
            mask(&format!("{before}tulip{after}")),
            format!("{before}[REDACTED]{after}")
        );
    }
}

#[test]
fn a_word_with_a_number_is_a_password_beside_its_name() {
    for (before, after) in [
        ("ENV ADMIN_PASSWORD ", "\n"),
        ("keytool -list -storepass ", " -v"),
        ("define('DB_PASSWORD', '", "');"),
        ("My password is ", ", I think."),
    ] {
        assert_eq!(
            mask(&format!("{before}tulip-1984{after}")),
            format!("{before}[REDACTED]{after}")
        );
    }
}

#[test]
fn a_token_without_a_sign_after_its_prefix_is_likely_but_not_sure() {
    for token in [
        format!("SK{}", "9d86c3e1".repeat(4)),
        format!("EAAA{}", filler(60)),
        format!("M{}.{}.{}", filler(23), filler(6), filler(38)),
    ] {
        assert_eq!(mask(&format!("got {token} back")), "got [REDACTED] back");
        assert!(find(&token, Strength::Sure).is_empty());
    }
    let image = format!("{0}/EAAA{0}+{0}", filler(60));
    assert_eq!(mask(&image), image);
}

#[test]
fn a_password_or_a_secret_may_look_like_a_path() {
    assert_eq!(
        mask("DB_PASSWORD=./tulip APP_SECRET=a/b.cd"),
        "DB_PASSWORD=[REDACTED] APP_SECRET=[REDACTED]"
    );
}

#[test]
fn a_password_in_a_url_may_hold_a_slash() {
    assert_eq!(
        mask("postgres://app:ab/cd@db/x"),
        "postgres://app:[REDACTED]@db/x"
    );
}

#[test]
fn a_private_key_goes_whole_even_when_escaped_or_cut_off() {
    let edge = |word: &str| format!("-----{word} RSA PRIVATE KEY-----");
    for gap in ["\n", "\\n", "\n   12→"] {
        let cut = [edge("BEGIN"), filler(64), filler(64)].join(gap);
        assert_eq!(
            mask(&format!("a {cut}{gap}{} b", edge("END"))),
            "a [REDACTED] b"
        );
        assert_eq!(
            mask(&format!("a {cut} and so on")),
            "a [REDACTED] and so on"
        );
    }
}

#[test]
fn hashes_ids_and_code_survive() {
    let harmless = [
        "commit 3ea751c087f32b16e039a2233dd6eefecef325d5 in 550e8400-e29b-41d4-a716-446655440000",
        "toolu_01A09q90qw90lq917835lq9 call_Qz7Lm2Xv9Kp4Qz7Lm2Xv9Kp4 task-Qz7Lm2Xv9Kp4Qz7Lm2Xv9Kp4",
        "API_KEY=$OPENAI_API_KEY API_KEY=os.environ['K'] API_KEY=[REDACTED] API_KEY=<yours> api_key=settings.key",
        "PRIMARY_KEY=customer_id, FAIL_TO_PASS=test_1, max_tokens: 100000000, password: required, http://host:8080/a@b",
        "class Login:\n    password: SecretStr\n    api_key: str = os.getenv('K')\nIt asked for the password: twice\n",
        r#"{"token": "Hello", "eos_token": "<|end|>"} --password required, curl -u admin:$PASSWORD"#,
        "the bearer token-refresh-logic broke; git@github.com:a/b; postgres://app:${PASSWORD}@db",
        "Authorization: Bearer undefined, http://localhost:8080?to=a@b http://[::1]:80/a@b",
        r#"{"password": "must be longer"} MAX_TOKEN=4096 S3_KEY=reports/q1.csv SSH_KEY=~/.ssh/id mysql --port 1 -p"#,
        "STOP_TOKEN=DONE JIRA_PROJECT_KEY=PLAT MODEL_KEY=gpt-4o-mini-2024-07-18 PWD=/srv/app",
        "connect(user=user, password=pw_from_env, api_key=key), password = getpass()",
        r#"{"api_key": "The key of the account", "nextPageToken": "Qz7Lm2Xv9Kp4Qz7Lm2Xv9Kp4"}"#,
        "1700000000000 20260314120000123 2026-03-14T10:00:00+02:00 1.2.3+20260314120 +12.34567891",
        "4111 1111 1111 1112, 0.4111111111111111, order_id: 4111111111111111, DE88370400440532013000",
        r"react@18.2.0 logo@2x.png ssh ada@build.example.com ada@a.example.com:/srv \n@pytest.fixture",
        "key: linux-cargo-3ea751c087f32b16e039a2233dd6eefecef325d5 arn:aws:sm:eu:1:secret:a/db-AbC123",
        "password: !Ref DatabasePassword\nsecret = base64.b64decode(raw)",
        "a.example/b v1.2.3 h1:Qz7Lm2Xv9Kp4Qz7Lm2Xv9Kp4Qz7Lm2Xv9Kp4Qz7Lm2X= abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789",
        "kind: ConfigMap\ndata:\n  REGION: EuWest01\n",
        "The password is base64-encoded. ['password', 'address_line1'], password pbkdf2_sha256",
        r#"add_argument("--password", help="x"), ["--token", "--verbose"], sqlplus /nolog"#,
        "API_KEY_SHA256 3ea751c087f32b16e039a2233dd6eefecef325d5, get_api_key(AuthenticationProviderFactory)",
    ];
    for text in harmless {
        assert_eq!(mask(text), text);
    }
}

#[test]
fn a_prefixed_token_is_masked_whoever_issued_it() {
    for prefix in ["acme_", "zq-live-", "ZQAK-", "widget_api_v2_", "zq.st."] {
        let text = format!("got {prefix}{}.", filler(32));
        assert_eq!(mask(&text), "got [REDACTED].");
        assert!(find(&text, Strength::Sure).is_empty());
    }
}

#[test]
fn a_name_alone_is_never_sure() {
    let text = "DB_PASSWORD=tulip API_KEY=abc12345 postgres://app:app@db, password: \"hunter2\" \
        CACHE_KEY=3ea751c087f32b16e039a2233dd6eefe API_KEY=sk-ant-your-key-goes-right-here";
    assert!(find(text, Strength::Sure).is_empty());
    for opening in ["APP_SECRET=", "apiKey: ", "Authorization: Bearer "] {
        let text = format!("{opening}{}", filler(32));
        assert_eq!(find(&text, Strength::Sure).len(), 1, "{text}");
    }
}

#[test]
fn a_person_keeps_one_mark_however_it_is_written() {
    let cases = [
        (
            r"ada@example.com,\nBob@example.org ?to=ADA%40example.com",
            r"[EMAIL-1],\n[EMAIL-2] ?to=[EMAIL-1]",
        ),
        ("[EMAIL-1] ada@example.com", "[EMAIL-1] [EMAIL-2]"),
        (
            "4111 1111 1111 1111 4111111111111111, 3782-822463-10005",
            "[CARD-1] [CARD-1], [CARD-2]",
        ),
        (
            "BE68 5390 0754 7034 EUR, BE68539007547034.",
            "[IBAN-1] EUR, [IBAN-1].",
        ),
        (
            "+1 (415) 555-0132 or +14155550132 or +44 20 7946 0958.",
            "[PHONE-1] or [PHONE-1] or [PHONE-2].",
        ),
    ];
    for (text, masked) in cases {
        assert_eq!(mask(text), masked);
    }
}

#[test]
fn a_value_is_masked_by_what_stands_around_it() {
    for (before, after) in [
        (
            "variable \"db_password\" {\n  type = string\n  default = \"",
            "\"\n}",
        ),
        ("psk=\"", "\""),
        ("| user | password |\n|---|---|\n| admin | ", " |"),
        (r#"{"out": "user,api_key\nada,"#, r#"\n"}"#),
        ("$ echo $DEPLOY_TOKEN\n", "\n"),
        ("wandb login ", ""),
        ("https://a.example/b?q=c&appid=", ""),
        ("jwt.sign(payload, \"", "\")"),
        ("connect('db', 'root', '", "')"),
    ] {
        assert_eq!(
            mask(&format!("{before}{}{after}", filler(16))),
            format!("{before}[REDACTED]{after}")
        );
    }
    assert_eq!(mask(&format!("got oak_{}", filler(20))), "got [REDACTED]");
    assert_eq!(mask(&format!("got {}", filler(32))), "got [REDACTED]");
}

#[test]
fn a_value_under_a_personal_label_is_masked() {
    for (before, value, after) in [
        (r#"{"ssn": ""#, "912-48-7731", "\"}"),
        (r#"{\"dateOfBirth\": \""#, "1984-03-02", r#"\"}"#),
        ("My date of birth is ", "March 2, 1984", "."),
        ("user_passport_no=", "X1234567", "&a=b"),
        ("<cvv>", "837", "</cvv>"),
        ("name,dob\nAda,", "02/03/1984", "\n"),
    ] {
        assert_eq!(
            mask(&format!("{before}{value}{after}")),
            format!("{before}[PERSONAL-1]{after}")
        );
    }
    assert_eq!(
        mask("to nl91abna0417164300 or NL91ABNA0417164300"),
        "to [IBAN-1] or [IBAN-1]"
    );
    for harmless in [
        "ssn: str, dob = row[2], issn: 2049-3630, date_of_birth: YYYY-MM-DD",
        "<path d=\"M 10 20\nQ 2531 2678 2651 2914 \nz\"/>",
    ] {
        assert_eq!(mask(harmless), harmless);
    }
}
