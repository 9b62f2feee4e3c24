//! Getting the model from a hub on this machine.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use crate::support::{Run, Vault};
use crate::{NOTES, tiny_model};

struct Hub {
    address: String,
    /// The first line of each request.
    requests: Arc<Mutex<Vec<String>>>,
}

/// It has `acme/tiny`, and `acme/garbled`, whose weights do not have the hash that it states.
fn hub() -> Hub {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let hub = Hub {
        address: format!("http://{}", listener.local_addr().unwrap()),
        requests: Arc::default(),
    };
    let requests = hub.requests.clone();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let request = Vec::from_iter(lines.take_while(|line| !line.is_empty())).remove(0);
            let path = request.split(' ').nth(1).unwrap();
            let file = tiny_model::files(0).into_iter().enumerate().find(|(_, (name, _))| {
                path.starts_with("/acme/") && path.splitn(6, '/').last() == Some(name)
            });
            let (status, etag, body) = match file {
                Some((2, (_, bytes))) if path.contains("garbled") => (200, "0".repeat(64), bytes),
                Some((number, (_, bytes))) => (200, format!("blob{number}"), bytes),
                None => (404, String::new(), Vec::new()),
            };
            let head = format!(
                "HTTP/1.1 {status} X\r\nx-repo-commit: c0ffee\r\netag: \"{etag}\"\r\n\
                 content-length: {}\r\nconnection: close\r\n\r\n",
                body.len()
            );
            let body = if request.starts_with("HEAD") { &[] } else { &body[..] };
            requests.lock().unwrap().push(request);
            stream.write_all(&[head.as_bytes(), body].concat()).unwrap();
        }
    });
    hub
}

fn naming(model: &str) -> Vault {
    Vault::new(&format!(
        "//- wikic.toml\nsearch = {{ semantic = true, model = '{model}' }}\n{NOTES}"
    ))
}

fn run(vault: &Vault, hub: &Hub, arguments: &[&str], variables: &[(&str, &str)]) -> Run {
    let mut command = vault.command(arguments);
    for (name, _) in std::env::vars_os() {
        let upper = name.to_string_lossy().to_uppercase();
        if upper.starts_with("HF_") || upper.starts_with("HUGGINGFACE") || upper.ends_with("_PROXY")
        {
            command.env_remove(name);
        }
    }
    command.env("HF_HOME", vault.path("../hf")).env("HF_ENDPOINT", &hub.address);
    Run::of(command.envs(variables.iter().copied()))
}

#[test]
fn only_index_downloads_and_only_once() {
    let (hub, vault) = (hub(), naming("acme/tiny"));
    let count = || hub.requests.lock().unwrap().len();
    let before = run(&vault, &hub, &["search", "oven"], &[]);
    assert!(before.code == 0 && before.stderr.contains("is not downloaded"), "{before:?}");
    assert_eq!(count(), 0);

    let first = run(&vault, &hub, &["index"], &[]);
    assert!(first.code == 0 && first.stdout.contains("4 passages"), "{first:?}");
    let weights = "../hf/hub/models--acme--tiny/snapshots/c0ffee/model.safetensors";
    assert!(vault.path(weights).is_file());
    let downloaded = count();
    assert!(run(&vault, &hub, &["search", "car"], &[]).stdout.contains("Garage"));
    assert_eq!((run(&vault, &hub, &["index"], &[]).code, count()), (0, downloaded));

    vault.write(weights, "cut");
    let mended = run(&vault, &hub, &["index"], &[]);
    assert!(mended.stdout.contains("4 passages with a vector, 0 new"), "{mended:?}");
}

#[test]
fn a_download_that_fails_says_why_and_leaves_the_index_of_words() {
    let hub = hub();
    for (model, variables, cause) in [
        ("other/tiny", &[][..], "the hub has no model of that name"),
        ("acme/garbled", &[], "`model.safetensors` arrived damaged"),
        ("acme/tiny", &[("HF_HUB_OFFLINE", "1")], "`HF_HUB_OFFLINE` is set"),
        ("../nowhere", &[], "is neither a folder nor a name"),
    ] {
        let vault = naming(model);
        let failed = run(&vault, &hub, &["index"], variables);
        assert!(failed.code == 2 && failed.stderr.contains(cause), "{failed:?}");
        assert!(failed.stdout.contains("3 notes in the index"), "{failed:?}");
        assert_eq!(run(&vault, &hub, &["search", "oven"], &[]).code, 0);
    }
}
