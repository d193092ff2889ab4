fn main() -> std::process::ExitCode {
    harness_changelog::cli::main()
}
