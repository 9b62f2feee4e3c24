//! No word of a mail, transcript or text is lost or changed on its way in.

use crate::import::stored;
use crate::support::Vault;
use crate::{CONFIG, file_of, import};

fn text_of(name: &str, bytes: impl AsRef<[u8]>) -> String {
    let vault = Vault::new(CONFIG);
    stored(&vault, &import(&vault, name, bytes)).trim_end().into()
}

fn body_of(content_type: &str, body: impl AsRef<[u8]>) -> String {
    let head = format!("From: a@acme.test\nSubject: S\nContent-Type: {content_type}\n\n");
    text_of("a.eml", [head.as_bytes(), body.as_ref()].concat())
}

fn latin1(text: &str) -> Vec<u8> {
    text.chars().map(|it| it as u8).collect()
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
fn a_stray_byte_or_a_lone_sign_does_not_change_the_encoding() {
    let mixed = ["Die Gebühr: 500 €, caf".as_bytes(), b"\xe9 end\n"].concat();
    assert_eq!(text_of("a.txt", &mixed), "Die Gebühr: 500 €, café end");
    assert_eq!(body_of("text/plain; charset=utf-8", &mixed), "Die Gebühr: 500 €, café end");
    for text in ["The fee is £500.", "The café takes £5 or ¥900."] {
        assert_eq!(text_of("a.txt", latin1(text)), text);
    }
    let polish = b"Op\xb3ata za us\xb3ug\xea w \xa3odzi zosta\xb3a zwi\xeakszona.";
    assert_eq!(text_of("a.txt", polish), "Opłata za usługę w Łodzi została zwiększona.");
}

#[test]
fn raw_bytes_in_a_header_leave_the_parts_alone() {
    let rest = "Content-Type: text/plain; charset=iso-8859-15\n\
        Content-Transfer-Encoding: quoted-printable\n\n500 =A4 f=FCr\n";
    for (from, subject) in [("Jürgen", "Plain"), ("Jo", "Größe")] {
        let mail = format!("From: {from} <j@acme.test>\nSubject: {subject}\n{rest}");
        let utf16 = mail.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [latin1(&mail), utf16] {
            let vault = Vault::new(CONFIG);
            let file = vault.read(&file_of(&import(&vault, "a.eml", bytes)));
            assert!([from, subject, "500 € für"].iter().all(|it| file.contains(it)), "{file}");
        }
    }
}

#[test]
fn sloppy_stub_and_flowed_parts_keep_their_text() {
    let quoted = "text/plain\nContent-Transfer-Encoding: quoted-printable";
    assert_eq!(
        body_of(quoted, "5 = 5 and x=3Dy, jo=\nined ?a=zz\n"),
        "5 = 5 and x=y, joined ?a=zz"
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
