//! The syntax of a diagnostic command: its name, then options as `NAME` or `NAME=VALUE`, and positional arguments.

/// What a command takes.
pub struct Parameter {
    pub name: &'static str,
    pub description: &'static str,
    pub form: Form,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Switch,
    Valued,
    Required,
    Optional,
}

impl Parameter {
    pub const fn new(form: Form, name: &'static str, description: &'static str) -> Parameter {
        Parameter { name, description, form }
    }

    pub fn is_option(&self) -> bool {
        matches!(self.form, Form::Switch | Form::Valued)
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct Arguments(pub Vec<(&'static str, String)>);

impl Arguments {
    pub fn parse(parameters: &[Parameter], words: &[String]) -> Result<Arguments, String> {
        let (mut given, mut positions) = (Vec::new(), parameters.iter().filter(|it| !it.is_option()));
        for word in words {
            let (name, value) = word.split_once('=').map_or((&**word, None), |(name, value)| (name, Some(value)));
            let option = parameters.iter().find(|it| it.is_option() && it.name == name);
            given.push(match (option, value) {
                (Some(option), None) if option.form == Form::Switch => (option.name, "true".to_owned()),
                (Some(option), Some(value)) if option.form == Form::Valued || is_boolean(value) => {
                    (option.name, value.to_owned())
                }
                (Some(option), _) if option.form == Form::Switch => return Err(format!("{name} is true or false")),
                (Some(_), _) => return Err(format!("{name} needs a value")),
                (None, _) => {
                    match positions.next().filter(|next| !name.starts_with('-') || next.form == Form::Optional) {
                        Some(next) => (next.name, word.clone()),
                        None => return Err(format!("Unknown argument '{name}' in diagnostic command.")),
                    }
                }
            });
        }
        match positions.find(|missing| missing.form == Form::Required) {
            Some(missing) => Err(format!("The argument '{}' is mandatory.", missing.name)),
            None => Ok(Arguments(given)),
        }
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().rfind(|given| given.0 == name).map(|given| &*given.1)
    }

    /// Empty if it is not given.
    pub fn text(&self, name: &str) -> &str {
        self.get(name).unwrap_or_default()
    }

    pub fn is_on(&self, name: &str) -> bool {
        self.text(name).eq_ignore_ascii_case("true")
    }
}

fn is_boolean(text: &str) -> bool {
    text.eq_ignore_ascii_case("true") || text.eq_ignore_ascii_case("false")
}

/// Splits at spaces that are not in quotes. As on HotSpot, a quote opens only at the start of a word or of a value.
pub fn words(line: &str) -> Result<Vec<String>, String> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    for letter in line.chars() {
        match (quote, letter) {
            (Some(open), _) if letter == open => quote = None,
            (None, '"' | '\'') if word.as_ref().is_none_or(|word| word.ends_with('=')) => {
                word.get_or_insert_default();
                quote = Some(letter);
            }
            (None, _) if letter.is_ascii_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(letter),
        }
    }
    words.extend(word);
    if quote.is_some() { Err("a quote is not closed".into()) } else { Ok(words) }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PARAMETERS: &[Parameter] = &[
        Parameter::new(Form::Switch, "-all", ""),
        Parameter::new(Form::Valued, "-gz", ""),
        Parameter::new(Form::Required, "file", ""),
    ];

    fn parse(line: &str) -> Result<Arguments, String> {
        Arguments::parse(PARAMETERS, &words(line)?)
    }

    #[test]
    fn options_and_arguments_come_in_any_order() {
        let given = parse(" 'a b=c'  -gz=\"1\"\t-all\r").unwrap();
        assert_eq!((given.text("file"), given.text("-gz"), given.is_on("-all")), ("a b=c", "1", true));
        assert_eq!(parse("it's -all=false").unwrap().0, [("file", "it's".into()), ("-all", "false".into())]);
    }

    #[test]
    fn each_mistake_is_named() {
        let lines =
            [("", "'file'"), ("a b", "'b'"), ("-x a", "'-x'"), ("a -gz", "-gz"), ("a -all=2", "-all"), ("'a", "quote")];
        for (line, named) in lines {
            assert!(parse(line).unwrap_err().contains(named), "{line}");
        }
    }
}
