//! Shell completions and the man page.

use crate::support::Vault;

#[test]
fn the_man_page_has_every_command_with_its_flags() {
    let vault = Vault::new("");
    let page = vault.run(&["generate", "man"]).stdout.replace("\\-", "-");
    let help = vault.run(&["--help"]).stdout;
    let listed = help.lines().skip_while(|it| *it != "Commands:").take_while(|it| !it.is_empty());
    let names = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let commands = Vec::from_iter(names.filter(|name| !["", "help"].contains(name)));
    assert!(commands.len() > 10, "{help}");
    for command in commands {
        let (_, section) = page.split_once(&format!(".SS \"wikic {command}\"\n")).unwrap();
        let section = section.split("\n.SS").next().unwrap();
        let help = vault.run(&[command, "-h"]).stdout;
        let flags = help.split_whitespace().filter(|it| it.starts_with("--") && *it != "--help");
        for flag in flags.map(|it| it.split(['[', ',', ';', '.']).next().unwrap()) {
            assert!(section.contains(flag), "`{command} {flag}` is missing");
        }
    }
    assert!(page.contains(".SS \"wikic review revert\""));
}

#[cfg(unix)]
#[test]
fn bash_completes_commands_flags_and_values() {
    let vault = Vault::new("");
    vault.write("wikic.bash", vault.run(&["generate", "completions", "bash"]).stdout);
    let complete = |line: &str| {
        let script = r#". ./wikic.bash; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
            _wikic wikic "${COMP_WORDS[COMP_CWORD]}" "${COMP_WORDS[COMP_CWORD - 1]}"
            printf %s "${COMPREPLY[*]}""#;
        let mut bash = std::process::Command::new("bash");
        bash.current_dir(&vault.root).args(["-c", script, "bash"]).args(line.split(' '));
        crate::support::Run::of(&mut bash).stdout
    };
    assert_eq!(complete("wikic che"), "check");
    assert_eq!(complete("wikic check --base"), "--baseline");
    assert_eq!(complete("wikic check --format sa"), "sarif");
}
