//! Every function and field, for the checker, the editor and the manual. `eval` implements them.

use std::sync::LazyLock;

use crate::query::{Dialect, Type};
use crate::schema::suggest;
use crate::text::{closest, excerpt};

pub(crate) struct Builtin {
    /// `None` for a global function.
    pub receiver: Option<Type>,
    pub name: &'static str,
    pub signature: &'static str,
    /// `None` for a field.
    pub parameters: Option<Vec<Parameter>>,
    pub result: Type,
    pub about: &'static str,
}

pub(crate) struct Parameter {
    pub value_type: Type,
    pub is_optional: bool,
    pub is_repeated: bool,
}

/// A signature and what it does. `name?` may be left out, and `name...` may be repeated.
type Table = &'static [(&'static str, &'static str)];

#[rustfmt::skip]
const TABLES: &[(Option<Type>, Table)] = &[
    (None, &[
        ("date(text: any): date", "Reads `2026-03-14` or `2026-03-14 09:30:00`."),
        ("duration(text: any): duration", "Reads `3 days`, `2w` or `1h 30m`. `M` is months and `m` minutes."),
        ("escapeHTML(text: string): string", "Escapes the characters that HTML gives a meaning."),
        ("file(target: file): file", "The file that a path or link leads to, or null."),
        ("html(text: string): html", "Marks text as HTML. wikic shows the text."),
        ("icon(name: string): icon", "Marks text as the name of an icon. wikic shows the name."),
        ("if(condition: any, then: any, otherwise?: any): any", "`then` if the condition holds, else `otherwise` or null."),
        ("image(source: file): image", "Marks a path, link or URL as a picture."),
        ("link(target: file, label?: any): link", "A link to a name, a path, a file or a URL."),
        ("list(value: any): list", "A list stays as it is, null becomes an empty list, and any other value a list of one."),
        ("max(values...: any): any", "The largest of some numbers or dates."),
        ("min(values...: any): any", "The smallest of some numbers or dates."),
        ("now(): date", "The present moment."),
        ("number(value: any): number", "Text as a number, true as 1, and a date as milliseconds since 1970."),
        ("random(): number", "A number from 0 up to 1."),
        ("today(): date", "The present day."),
    ]),
    (Some(Type::Any), &[
        ("isEmpty(): boolean", "Whether it is null, or a text, list or object with nothing in it."),
        ("isTruthy(): boolean", "Whether it passes as a condition. Null, false, 0 and empty text or lists do not."),
        ("isType(name: string): boolean", "Whether it has this type, such as `\"number\"` or `\"link\"`."),
        ("toString(): string", "The value as text."),
    ]),
    (Some(Type::Text), &[
        ("length: number", "The number of characters."),
        ("contains(part: any): boolean", "Whether the part is in the text, in any letter case."),
        ("containsAll(parts...: any): boolean", "Whether every part is in the text."),
        ("containsAny(parts...: any): boolean", "Whether some part is in the text."),
        ("endsWith(end: string): boolean", "Whether the text ends so."),
        ("lower(): string", "The text in lower case."),
        ("repeat(count: number): string", "The text that many times."),
        ("replace(pattern: any, replacement: string): string", "Replaces a text everywhere, or a regular expression once (everywhere with `g`). `$1` and `$<name>` are its groups."),
        ("reverse(): string", "The characters in reverse order."),
        ("slice(start: number, end?: number): string", "The characters from `start` up to `end`. A negative position counts from the end."),
        ("split(separator: any, count?: number): list", "The parts between a text or regular expression, at most `count`."),
        ("startsWith(start: string): boolean", "Whether the text starts so."),
        ("title(): string", "The text with a capital at the start of each word."),
        ("trim(): string", "The text without spaces at its ends."),
    ]),
    (Some(Type::Number), &[
        ("abs(): number", "The number without its sign."),
        ("ceil(): number", "Rounds up."),
        ("floor(): number", "Rounds down."),
        ("round(digits?: number): number", "Rounds to a whole number, or to some decimal places."),
        ("toFixed(digits?: number): string", "The number as text with exactly that many decimal places."),
    ]),
    (Some(Type::Date), &[
        ("year: number", "The year."),
        ("month: number", "From 1 to 12."),
        ("day: number", "The day of the month."),
        ("hour: number", "From 0 to 23."),
        ("minute: number", "From 0 to 59."),
        ("second: number", "From 0 to 59."),
        ("millisecond: number", "From 0 to 999."),
        ("date(): date", "The day, without the time."),
        ("format(pattern: string): string", "The date in a Moment.js pattern, such as `\"YYYY-MM-DD\"`."),
        ("relative(): string", "How far it is from now, such as `3 days ago`."),
        ("time(): string", "The time of day, such as `09:30:00`."),
    ]),
    (Some(Type::Duration), &[
        ("years: number", "The whole duration in years."),
        ("months: number", "The whole duration in months."),
        ("weeks: number", "The whole duration in weeks."),
        ("days: number", "The whole duration in days."),
        ("hours: number", "The whole duration in hours."),
        ("minutes: number", "The whole duration in minutes."),
        ("seconds: number", "The whole duration in seconds."),
        ("milliseconds: number", "The whole duration in milliseconds."),
    ]),
    (Some(Type::List), &[
        ("length: number", "The number of items."),
        ("contains(item: any): boolean", "Whether an item equals this one. A tag also answers to its parents."),
        ("containsAll(items...: any): boolean", "Whether it has all of them. A list stands for its items."),
        ("containsAny(items...: any): boolean", "Whether it has one of them. A list stands for its items."),
        ("filter(condition: any): list", "The items for which the condition holds. It may use `value` and `index`."),
        ("flat(): list", "The items of inner lists, in their place."),
        ("join(separator?: string): string", "The items as one text."),
        ("map(expression: any): list", "The expression for each item. It may use `value` and `index`."),
        ("max(): any", "The largest number or date."),
        ("mean(): number", "The average of the numbers."),
        ("median(): number", "The middle one of the numbers."),
        ("min(): any", "The smallest number or date."),
        ("reduce(expression: any, start?: any): any", "Folds the list. The expression gives the next `acc` from `acc`, `value` and `index`."),
        ("reverse(): list", "The items in reverse order."),
        ("slice(start: number, end?: number): list", "The items from `start` up to `end`. A negative position counts from the end."),
        ("sort(): list", "The items from the smallest to the largest."),
        ("stddev(): number", "The standard deviation of the numbers, as a whole population."),
        ("sum(): number", "The sum of the numbers."),
        ("unique(): list", "Each item once."),
    ]),
    (Some(Type::Link), &[
        ("asFile(): file", "The file that the link leads to, or null."),
        ("linksTo(other: file): boolean", "Whether that file has a link to the other."),
    ]),
    (Some(Type::File), &[
        ("backlinks: list", "The notes that link to it."),
        ("basename: string", "The name without any extension."),
        ("ctime: date", "When the file was created."),
        ("embeds: list", "The links that start with `!`."),
        ("ext: string", "The extension, without its dot."),
        ("file: file", "The file itself."),
        ("folder: string", "The path of its folder, which is `/` at the top."),
        ("headings: list", "The text of each heading."),
        ("id: string", "The id by which the tools know the note."),
        ("links: list", "Its links into the workspace, those of the frontmatter first."),
        ("mem: string", "The name of its mem."),
        ("mtime: date", "When the file was last changed."),
        ("name: string", "The name, without the extension if it is a note."),
        ("path: string", "The path from the top of the workspace."),
        ("properties: object", "The frontmatter."),
        ("size: number", "In bytes."),
        ("tags: list", "The tags of the frontmatter and the body. As text each starts with `#`, which a cell does not show."),
        ("tasks: list", "Its tasks, each with the fields of a task."),
        ("title: string", "`title:`, else the first heading, else the name."),
        ("type: string", "Its type in the schema, else its `type:`."),
        ("asLink(label?: any): link", "A link to the file."),
        ("hasLink(other: file): boolean", "Whether it links to the other file."),
        ("hasProperty(name: string): boolean", "Whether the frontmatter has the key, even with no value."),
        ("hasTag(tags...: any): boolean", "Whether it has one of the tags, or one nested below it."),
        ("inFolder(folder: string): boolean", "Whether it is in the folder, or below it."),
        ("incoming(relationship: string): list", "The notes that have this relationship to it."),
        ("matches(words: string): boolean", "Whether a search for all the words finds it."),
        ("reaches(relationship: string, other: file): boolean", "Whether following the relationship, once or more, leads to the other file."),
        ("related(relationship: string): list", "The notes that it has this relationship to."),
    ]),
    (Some(Type::Object), &[
        ("keys(): list", "The keys."),
        ("values(): list", "The values."),
    ]),
    (Some(Type::Pattern), &[
        ("matches(text: string): boolean", "Whether the regular expression is found in the text."),
    ]),
    (Some(Type::TaskRow), &[
        ("text: string", "The line after the checkbox."),
        ("done: boolean", "Whether the box holds an `x`, or the `-` of a cancelled task."),
        ("status: string", "The character in the box."),
        ("line: number", "Counted from 1."),
        ("heading: string", "The nearest heading above it."),
    ]),
    (Some(Type::LinkRow), &[
        ("source: file", "The note that holds the link."),
        ("target: any", "The file that it leads to. For a broken link, the link."),
        ("resolved: boolean", "Whether it leads to a file."),
        ("relationship: string", "`REFERENCES`, unless a row or a field names another."),
        ("line: number", "Counted from 1."),
        ("sentence: string", "The sentence around the link."),
    ]),
    (Some(Type::TagRow), &[
        ("name: string", "Without `#`."),
        ("count: number", "How many notes have it."),
    ]),
];

/// What differs between two checkouts or two runs.
const UNSTEADY: [&str; 4] = ["mtime", "ctime", "random", "matches"];
/// What needs another file, the clock, or the type that `match` is to decide.
const BEYOND_THE_NOTE: [&str; 14] = [
    "asFile",
    "linksTo",
    "backlinks",
    "incoming",
    "related",
    "reaches",
    "file",
    "now",
    "today",
    "relative",
    "type",
    "id",
    "mem",
    "size",
];

pub(crate) fn builtins() -> &'static [Builtin] {
    static ALL: LazyLock<Vec<Builtin>> = LazyLock::new(|| {
        let of = |(receiver, table): &'static (Option<Type>, Table)| {
            table.iter().map(|(signature, about)| Builtin::new(*receiver, signature, about))
        };
        TABLES.iter().flat_map(of).collect()
    });
    &ALL
}

impl Builtin {
    fn new(receiver: Option<Type>, signature: &'static str, about: &'static str) -> Builtin {
        let typed = |text: &'static str| {
            let (name, value_type) = text.rsplit_once(": ").expect("a signature has a type");
            (name, Type::named(value_type).expect("a signature has a known type"))
        };
        let parameter = |text| {
            let (name, value_type) = typed(text);
            Parameter {
                value_type,
                is_optional: name.ends_with('?'),
                is_repeated: name.ends_with("..."),
            }
        };
        let (head, result) = typed(signature);
        let (name, parameters) = match head.trim_end_matches(')').split_once('(') {
            Some((name, list)) => {
                (name, Some(list.split_terminator(", ").map(parameter).collect()))
            }
            None => (head, None),
        };
        Builtin { receiver, name, signature, parameters, result, about }
    }

    pub fn is_function(&self) -> bool {
        self.parameters.is_some()
    }

    /// With the type that it belongs to: `string.lower(): string`.
    pub fn full_signature(&self) -> String {
        match self.receiver {
            Some(Type::LinkRow) => format!("link.{}", self.signature),
            Some(receiver) => format!("{}.{}", receiver.name(), self.signature),
            None => self.signature.into(),
        }
    }

    pub fn is_allowed_in(&self, dialect: Dialect) -> bool {
        let is_of_files = matches!(self.receiver, None | Some(Type::File | Type::Link));
        let is_steady = !(is_of_files && UNSTEADY.contains(&self.name));
        let is_own_file = self.name == "file" && !self.is_function();
        match dialect {
            Dialect::Query(_) | Dialect::Summary => true,
            Dialect::Rule => is_steady,
            Dialect::Match => is_steady && (is_own_file || !BEYOND_THE_NOTE.contains(&self.name)),
        }
    }

    /// A link also has the members of its file and of its text, and a duration those of a number.
    pub fn applies_to(&self, value_type: Type) -> bool {
        let Some(receiver) = self.receiver else { return false };
        receiver == value_type
            || matches!(
                (value_type, receiver),
                (Type::Any, _)
                    | (_, Type::Any)
                    | (Type::Link, Type::File | Type::Text)
                    | (Type::File, Type::Link)
                    | (Type::Duration, Type::Number)
                    | (Type::Html | Type::Icon | Type::Image, Type::Text)
            )
    }
}

/// The message and the help for a field or function that a type does not have.
pub(crate) fn missing_member(of: Type, name: &str, is_call: bool) -> (String, String) {
    let members = builtins().iter().filter(|it| it.applies_to(of));
    let (noun, shown) = (if is_call { "function" } else { "field" }, excerpt(name));
    let message = match of {
        Type::Any => format!("no type has a {noun} `{shown}`"),
        _ => format!("{} has no {noun} `{shown}`", of.with_article()),
    };
    let other = builtins().iter().find(|it| it.name == name && it.is_function() == is_call);
    let is_property = matches!(of, Type::File | Type::Link) && !is_call;
    let help = match (closest(name, members.clone().map(|it| it.name)), other) {
        (Some(same), _) if same == name && is_call => format!("write `.{name}`, without brackets"),
        (Some(same), _) if same == name => format!("write `.{name}()`"),
        (meant, _) if is_property && (meant.is_none() || other.is_some()) => {
            let file = if of == Type::Link { ".asFile()" } else { "" };
            format!("for a property of its note, write `{file}.properties.{shown}`")
        }
        (_, Some(Builtin { receiver: None, .. })) => format!("write `{name}(value)`"),
        (_, Some(Builtin { receiver: Some(Type::List), .. })) => {
            format!("that is for a list: write `list(value).{name}`")
        }
        (_, Some(Builtin { receiver: Some(owner), .. })) => {
            format!("that is for {}", owner.with_article())
        }
        (Some(meant), _) => format!("did you mean `{meant}`?"),
        _ => {
            let same_kind = members.filter(|it| it.is_function() == is_call).map(|it| it.name);
            match Vec::from_iter(indexmap::IndexSet::<&str>::from_iter(same_kind)) {
                none if none.is_empty() => format!("it has no {noun}s"),
                names => suggest(name, names),
            }
        }
    };
    (message, help)
}
