//! No word of a mail, transcript or text is lost or changed on its way in.

use crate::import::stored;
use crate::support::Vault;
use crate::{CONFIG, import, run_import};

fn text_of(name: &str, bytes: impl AsRef<[u8]>) -> String {
    let vault = Vault::new(CONFIG);
    stored(&vault, &import(&vault, name, bytes)).trim_end().into()
}

fn body_of(content_type: &str, body: impl AsRef<[u8]>) -> String {
    let head = format!("From: a@acme.test\nSubject: S\nContent-Type: {content_type}\n\n");
    text_of("a.eml", [head.as_bytes(), body.as_ref()].concat())
}

#[test]
fn html_keeps_its_text() {
    let cases = [
        ("<p>LTV < 80% is fine, R&D &euro;5</p>", "LTV < 80% is fine, R&D €5"),
        ("<head><title>T</title><style>p{}</style><body><p>No end of head", "No end of head"),
        ("10<sup>3</sup> by the 1<sup>st</sup>, <s>30</s> 60", "10^3 by the 1st, ~~30~~ 60"),
        ("<header>A</header><section>B</section><b>bo</b>ld\n<i>x</i>", "A\n\nB\n\nbold x"),
        ("<head><title/><style/></head>A<iframe src=x>B", "AB"),
        ("<i style='text-decoration:line-through'><i>3</i>0</i> 60", "~~30~~ 60"),
        (
            "<del><p>A<p>B</del><p style=TEXT-DECORATION:LINE-THROUGH>C<p>D",
            "~~A~~\n\n~~B~~\n\n~~C~~\n\nD",
        ),
        ("<ol><li><p>A<li>B</ol><td>1</td> <td>250</td>", "- A\n- B\n\n1\t250"),
        ("<pre>a\n  b</pre>c<br>d<img alt=Logo>", "a\n  b\n\nc\nd Logo"),
        ("<!--[if mso]>96<![endif]--><noscript><b>A</b></noscript><script>1<2</script>", "A"),
        (
            "See <a title=\"a > b\" href='https://x.test/?a&amp;b'>the terms</a> now",
            "See the terms now\n\nthe terms <https://x.test/?a&b>",
        ),
    ];
    for (html, expected) in cases {
        assert_eq!(body_of("text/html", html), expected);
    }
    let deep = format!("{}deep", "<div><b><a>".repeat(50_000));
    assert_eq!(body_of("text/html", deep), "deep");
}

#[test]
fn a_cue_keeps_its_words() {
    let vtt = "WEBVTT\nKind: captions\n\n00:01.000 --> 00:02.000\nR&D spend <5 percent and >2, a <b or c> d\n\n\
        00:03.000 --> 00:04.000\n \n<c.red>after</c><00:03.500> a space\n \nNOTE aside\n \n3\n00:05.000 --> 00:06.000\n1 -> 2\n";
    assert_eq!(
        text_of("a.vtt", vtt),
        "[00:00:01] R&D spend <5 percent and >2, a <b or c> d\n[00:00:03] after a space\n[00:00:05] 1 -> 2"
    );
}

#[test]
fn a_text_in_another_encoding_is_skipped_with_its_cause() {
    let utf16 = Vec::from_iter("From: a@acme.test\n\nHi".encode_utf16().flat_map(u16::to_le_bytes));
    let cases: [(&str, &[u8], &str); 5] = [
        ("a.txt", b"Terms\nThe fee is \xa3500.", "byte 0xA3 is not valid here (line 2)"),
        ("a.vtt", b"WEBVTT\n\n00:01.000 --> 00:02.000\ncaf\xe9\n", "(line 4)"),
        ("a.md", b"\xff\xfe\0\0a\0\0\0", "UTF-32"),
        ("a.txt", &utf16, "UTF-16 with no byte order mark"),
        ("a.eml", &utf16, "UTF-16 with no byte order mark"),
    ];
    let vault = Vault::new(CONFIG);
    for (name, bytes, cause) in cases {
        let run = run_import(&vault, &[(name, bytes)], &[]);
        let is_told = run.stderr.contains(cause) && run.stderr.contains("save the file as UTF-8");
        assert!(run.code == 1 && is_told, "{name}: {run:?}");
    }
    let resaved = "\u{feff}From: a@acme.test\nContent-Type: text/plain; charset=latin1\n\nfür";
    let run = run_import(&vault, &[("a.eml", resaved.as_bytes())], &[]);
    assert!(run.stderr.contains("declares another character set"), "{run:?}");
    assert_eq!(vault.user_files().len(), 1);
}

#[test]
fn a_part_is_read_in_the_character_set_that_it_declares() {
    assert_eq!(body_of("text/plain; charset=iso-8859-15", b"500 \xa4 f\xfcr"), "500 € für");
    assert_eq!(body_of("text/plain; charset=shift_jis", b"\x93\x8c\x8b\x9e"), "東京");
    assert_eq!(body_of("text/plain", "\u{feff}Gebühr"), "Gebühr");
    assert_eq!(body_of("text/plain; charset=utf-8", b"caf\xe9 end"), "caf\u{fffd} end");
}

#[test]
fn sloppy_stub_and_flowed_parts_keep_their_text() {
    let quoted = "text/plain\nContent-Transfer-Encoding: quoted-printable";
    assert_eq!(
        body_of(quoted, "x=3Dy, 5 = 5 and jo=\nined ?a=zz\n"),
        "x=y, 5 = 5 and joined ?a=zz"
    );
    let both = |plain: &str| {
        let html = "Content-Type: text/html\n\n<p>Rates <b>rise</b> in May.";
        body_of(
            "multipart/alternative; boundary=b",
            format!("--b\n\n{plain}\n--b\n{html}\n--b--\n"),
        )
    };
    assert_eq!(both("View this in HTML."), "View this in HTML.\n\nRates rise in May.");
    assert_eq!(both("Rates *rise* in May."), "Rates *rise* in May.");
    assert_eq!(
        body_of("text/plain; format=flowed", "> Shall we \n> pay? \nNo, \nnever.\n> \n> Why?\n"),
        "> Shall we pay? \nNo, never.\n> \n> Why?"
    );
}

#[test]
fn a_bare_sign_in_quoted_printable_and_a_footer_after_base64_are_kept() {
    let quoted = "text/plain; charset=utf-8\nContent-Transfer-Encoding: quoted-printable";
    assert_eq!(
        body_of(quoted, "if a == b, x = 10 or y==20: caf=C3=A9 jo=\nined\n====\nend\n"),
        "if a == b, x = 10 or y==20: café joined\n====\nend"
    );
    let base64 = "text/plain; charset=utf-8\nContent-Transfer-Encoding: base64";
    for footer in ["-- \nList: https://l.test/", "Sent from my phone", "____\nBye", "\nUnsubscribe"]
    {
        for (data, text) in [("Y2Fmw6k=", "café"), ("Y2Fmw6kh", "café!")] {
            let kept = body_of(base64, format!("{data}\n{footer}\n"));
            assert_eq!(kept, format!("{text}\n{}", footer.trim_start()));
        }
    }
    let parts = format!(
        "--b\nContent-Type: text/html\nContent-Transfer-Encoding: quoted-printable\n\n<p>a == b</p>\n\
         --b\nContent-Type: {base64}\n\nY2Fmw6k=\n-- \nThe list\n--b--\n"
    );
    assert_eq!(body_of("multipart/mixed; boundary=b", parts), "a == b\n\ncafé\n-- \nThe list");

    let line = "QUJD".repeat(19);
    let damaged = format!("From: a@acme.test\nContent-Type: {base64}\n\n{line}\n?? ??\n{line}\n");
    let run = run_import(&Vault::new(CONFIG), &[("a.eml", damaged.as_bytes())], &[]);
    assert!(run.stderr.contains("not in the encoding that it declares"), "{run:?}");
}

#[test]
fn text_is_not_taken_for_a_code_nor_data_for_a_footer() {
    let quoted = "text/plain\nContent-Transfer-Encoding: quoted-printable";
    for text in ["if a == b set retries=30, limit=20 and ?id=42", "set timeout=45 now"] {
        assert_eq!(body_of(quoted, format!("{text}\n")), text);
    }
    assert_eq!(body_of(quoted, "a=2C b\n=46rom here\n"), "a, b\nFrom here");
    let base64 = "text/plain\nContent-Transfer-Encoding: base64";
    assert_eq!(body_of(base64, "QUJDREVG\nUnsubscribe\n"), "ABCDEF\nUnsubscribe");
    assert_eq!(body_of(base64, "QUI=\nQ0RFRkdI\n"), "ABCDEFGH");
    let html = "text/html\nContent-Transfer-Encoding: base64";
    assert!(body_of(html, "QUI=\nList <l@t.test> bye\n").ends_with("List <l@t.test> bye"));
}

#[test]
fn a_mailbox_imports_as_its_mails() {
    let mailbox = "From ana@acme.test Wed Jul  1 10:00:00 2026\nFrom: ana@acme.test\nSubject: One\n\
        Message-ID: <1@acme.test>\n\nFrom now on\nNote: this\n>From the top\n\n\
        From - Wed Jul  1 11:00:00 2026\nX-Broken: yes\n\nNo mail.\n\n\
        From eve@other.test Thu Jul  2 10:00:00 +0000 2026\nFrom: eve@other.test\nSubject: Two\n\
        In-Reply-To: <1@acme.test>\n\nA reply.\n";
    let saved = format!("\u{feff}{}", mailbox.replace('\n', "\r\n"));
    let old = mailbox.replace('\n', "\r");
    for (name, text) in
        [("a.mbox", mailbox), ("a.eml", mailbox), ("b.mbox", &old), ("Inbox", &saved)]
    {
        let vault = Vault::new(CONFIG);
        let run = run_import(&vault, &[(name, text.as_bytes())], &["--format", "json"]);
        assert!(run.code == 1 && run.stderr.contains("mail 2: it is not a mail"), "{run:?}");
        let ids = [0, 1].map(|it| crate::text(&run.json()["files"][0]["sources"][it]["id"]));
        assert_eq!(stored(&vault, &ids[0]).trim_end(), "From now on\nNote: this\nFrom the top");
        let reply = vault.read(&crate::file_of(&ids[1]));
        assert!(reply.contains("eve@other.test") && reply.contains("[["), "{reply}");
        let again = run_import(&vault, &[(name, text.as_bytes())], &[]);
        assert!(again.stdout.contains("0 sources, 2 already there, 1 skipped"), "{again:?}");
    }
}

#[test]
fn a_speaker_in_the_identifier_of_a_cue_is_kept() {
    for (identifier, cue, expected) in [
        ("Ana Ruiz", "Hi", "Ana Ruiz: Hi"),
        ("12 - Ana", "Hi", "Ana: Hi"),
        ("3 \"Ana Ruiz\" (2217)", "Hi", "Ana Ruiz: Hi"),
        ("Speaker 2", "Hi", "Speaker 2: Hi"),
        ("Ana", "Ana: Hi", "Ana: Hi"),
        ("Ana", "<v Bo>Hi", "Bo: Hi"),
        ("Chapter 1", "Hi", "Hi"),
        ("F3A9-77c1/12-0", "Hi", "Hi"),
        ("opening", "Hi", "Hi"),
        ("Introduction", "Hi", "Hi"),
        ("ana.lopez", "Hi", "ana.lopez: Hi"),
        ("ana2@t.test", "Hi", "ana2@t.test: Hi"),
    ] {
        let vtt = format!(
            "WEBVTT\n\n{identifier}\n00:01.000 --> 00:02.000\n{cue}\n\n00:03.000 --> 00:04.000\nBye\n"
        );
        assert_eq!(text_of("a.vtt", vtt), format!("[00:00:01] {expected}\n[00:00:03] Bye"));
    }
}

#[test]
fn an_attachment_is_read_by_its_byte_order_mark_and_a_loss_is_named() {
    let attached = |kind: &str, name: &str, data: &str| {
        format!(
            "--b\nContent-Type: {kind}\nContent-Disposition: attachment; filename={name}\n\
             Content-Transfer-Encoding: base64\n\n{data}\n"
        )
    };
    let mail = [
        &b"From: a@acme.test\nSubject: S\nContent-Type: multipart/mixed; boundary=b\n\n--b\n\nf\xfcr\n"[..],
        attached("text/plain", "a.txt", "//41ADAAMAA=").as_bytes(),
        attached("application/octet-stream", "b.csv", "Zvxy").as_bytes(),
        b"--b--\n",
    ]
    .concat();
    let vault = Vault::new(CONFIG);
    let run = run_import(&vault, &[("a.eml", &mail)], &["--format", "json"]);
    let id = crate::text(&run.json()["files"][0]["sources"][1]["id"]);
    assert_eq!(stored(&vault, &id).trim_end(), "500");
    assert!(run.stderr.contains("`S` has `�`") && run.stderr.contains("`b.csv` is not UTF-8"));
}
