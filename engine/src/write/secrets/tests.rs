use super::*;

/// With `¦` inside each, so that no scanner takes this file for a leak. `¶` ends a line.
const REAL: &str = r#"
private key: -----BEGIN OPENSSH ¦PRIVATE KEY-----\nb3BlbnNzaC1rZXktdjEAAAAABG5vbmU
AWS access key: key AKIA¦Q7ZT4MLW2XKD9RNB.
GitHub token: ghp_¦RANDOM
API key: sk-ant-¦api03-RANDOM
API key: {"api_key": ¦"RANDOM"}
API key: X-Api-Key: ¦RANDOM
bearer token: Authorization: Bearer ¦RANDOM
bearer token: {"headers": {"Authorization": "Bearer ¦RANDOM"}}
bearer token: "{\"authorization\":\"bearer ¦7f3a9c1e-52bd-4e08-a6d1-0c9b83e4f275\"}"
bearer token: curl -H 'Authorization: Bearer ¦9fKq2LmZx7Rt4VbN8sWd' https://api.test
authorization token: Authorization: token ¦RANDOM
Basic authentication: Authorization: Basic ¦YW5hOmh1bnRlcjI=
Basic authentication: {"Authorization": "Basic ¦c3ZjOlhrOSFmajJMcQ=="}
Basic authentication: {"auths": {"r.test": {"auth": ¦"YW5hOmh1bnRlcjI="}}}
password in a command: curl -s -u ana:¦hunter2 https://api.test
password in a command: curl -u ana:¦hunter2 https://api.test
password in a command: PGPASSWORD=¦hunter2 psql
password in a URL: postgres://ana:¦hunter2@db.example/x
password in a URL: redis://:¦p%40ssw0rd9@cache
password in a URL: amqp://ana:¦$3crEt9!@queue
password in a connection string: jdbc:postgresql://db/x?user=ana&password=¦hunter2&ssl=true
password in a connection string: jdbc:sqlserver://db;user=sa;password=¦hunter2;
password in a connection string: jdbc:oracle:thin:ana/¦hunter2@db:1521:x
password in a connection string: Server=db; User Id=sa; Password=¦hunter2
password in a connection string: Password=¦hunter2;User Id=sa
password in a connection string: Driver={SQL};Uid=sa;Pwd=¦hunter2
password in a connection string: host=db user=ana password=¦hunter2
password: spring.datasource.password=¦Xk9fj2LqW7z
password: {"password": ¦"Tr0ub4dor&3x"}
password: **Password:** ¦Xk9fj2LqW7z
password: - __Password__: **¦Xk9fj2LqW7z**
password: password: `¦Xk9fj2LqW7z`
password: `password`: `¦Xk9fj2LqW7z`
password: password:: ¦Xk9fj2LqW7z
password: [password:: ¦Xk9fj2LqW7z]
password: 'password' => ¦'Xk9fj2LqW7z'
password: | Password | ¦Xk9fj2LqW7z |
password: |**Password:**|`¦Xk9fj2LqW7z`|
password: | db | **Password:** ¦Xk9fj2LqW7z |
password: | Host | **Password** |¶|---|:-:|¶| a | none |¶| db | `¦Xk9fj2LqW7z` |
API key: **api_key**: ¦RANDOM
API key: **API key:** `¦RANDOM`
API key: | api_key | ¦RANDOM |
API key: > Service | API key¶> --- | ---¶> mail | ¦RANDOM
token: {"token": ¦"RANDOM"}
token: **Secret:** ¦RANDOM
token: export DEPLOY_TOKEN=¦7f3a9c1e-52bd-4e08-a6d1-0c9b83e4f275
password in a URL: postgres://ana:¦Xk9fj2LqW7z@localhost/x
password in a URL: postgres://ana:¦sunflower@localhost.corp.test/x
password in a URL: postgres://ana:¦12345678@db/x
"#;

const HARMLESS: &str = r#"
Rotate the password and the API token. See 9fceb02d0ae598e95dc970b74767f19372d61af8.
sk-learn-is-a-library-for-models, sk-proj-management-and-planning-notes
ssh://git@host:22/x and https://host:8080/a@b
A file that starts with -----BEGIN RSA ¦PRIVATE KEY----- is a key, unlike -----BEGIN PUBLIC KEY-----.
-----BEGIN ¦PRIVATE KEY-----\n<your key>\n-----END PRIVATE KEY-----
postgresql://user:password@host
redis://:REDACTED@cache
docker://alpine:3.19@sha256:c5b1261d6d3e43071626931fc004f70149baeba2c8ec672bd4f27761f8e1ad6b
a://u:xxx@h a://u:changeme@h a://u:<token>@h a://u:${VAR}@h a://u:{{x}}@h a://u:{{ x }}@h
a://u:$PASSWORD@h a://u:%DB_PASS%@h a://u:****@h a://u:%3Cpassword%3E@h a://u:[password]@h
a://u:mysecretpassword@h a://u:your-password@h a://u:DB_PASSWORD@h amqp://guest:guest@h
Authorization: Bearer YOUR_TOKEN_GOES_HERE
Authorization: Bearer INSERT_THE_ACCESS_TOKEN_OF_THE_SERVICE_ACCOUNT
{"Authorization": "Bearer <token>"} Bearer ${TOKEN} Bearer xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx
Use bearer authentication/authorization, or Bearer AuthenticationScheme.
Basic understanding, Basic dXNlcjpwYXNzd29yZA== and Basic QWxhZGRpbjpvcGVuIHNlc2FtZQ==
AKIA¦IOSFODNN7EXAMPLE, aws_secret_access_key = ¦wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY
ghp_¦xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx and sk_test_¦4eC39HqLyjWDarjtT1zdp7dc
jdbc:mysql://db/x?user=root&password=password and jdbc:mysql://db/x?password=${DB_PASS}.
Server=db;User Id=myUsername;Password=myPassword;
curl -u user:password https://api.test, curl -u "$USER:$TOKEN" and docker run -u 1000:1000
https://meet.test/j/123?pwd=RANDOM
Password: required. password: Argon2id, password = os.environ["Db2Pass"], password: PBKDF2-HMAC-SHA256
api_key = settings.oauth2.client_api_key
postgresql://scott:tiger@localhost/test, oracle://scott:tiger@dbhost and jdbc:oracle:thin:scott/tiger@db
postgresql://johndoe:randompassword@localhost:5432/mydb, mysql://jane:opensesame@127.0.0.1.
http://localhost:8080?mail=a@b.c http://h:80#a@b.c http://[::1]:8080?mail=a@b.c [http://h:80](mailto:a@b.c)
**Password:** required, **Password:** `********`, password:: [[Vault2Entry]], use password::Argon2Hasher;
|password|string|Required1| and | **api_key** | `YOUR_API_KEY_GOES_HERE_123` |
| Password | Since |¶|---|---|¶| see the vault | Release2024a |¶¶| Xk9fj2LqW7z |
{"next_page_token": "RANDOM", "token": "<token>"} secret: my-app-tls-certificate-2024
token: color-background-primary-500, token: 0x6B175474E89094C44Da98b954EedeAC495271d0F
"#;

fn cases(table: &str) -> impl Iterator<Item = String> {
    let lines = table.trim().lines();
    lines.map(|it| {
        it.replace('¦', "")
            .replace('¶', "\n")
            .replace("RANDOM", "9fKq2LmZx7Rt4VbN8sWd3HyJ6cPa1EuG5oTi")
    })
}

#[test]
fn finds_credentials_by_their_shape() {
    let is_missed = |case: &String| {
        let (kind, text) = case.split_once(": ").unwrap();
        !kinds_in(text).contains(kind)
    };
    assert_eq!(Vec::from_iter(cases(REAL).filter(is_missed)), [""; 0]);
}

#[test]
fn prose_hashes_and_placeholders_are_not_credentials() {
    assert_eq!(Vec::from_iter(cases(HARMLESS).filter(|it| !kinds_in(it).is_empty())), [""; 0]);
}

#[test]
fn a_placeholder_does_not_hide_a_credential_after_it() {
    let text = ["a://u:password@h, a://u:", "hunter2@h"].concat();
    assert_eq!(Vec::from_iter(credentials_in(&text).map(|it| it.value)), ["hunter2"]);
}
