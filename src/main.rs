fn main() -> std::process::ExitCode {
    kraftlog::run_command_line()
}
