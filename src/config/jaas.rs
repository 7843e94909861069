//! The one login module entry in `sasl.jaas.config`.

use std::collections::BTreeMap;
use std::iter::Peekable;
use std::str::Chars;

pub struct Entry {
    pub module: String,
    pub options: BTreeMap<String, String>,
}

#[derive(PartialEq)]
enum Token {
    Text(String),
    Sign(char),
}

/// The error never quotes the text, any part of which may be a password.
pub fn parse(text: &str) -> Result<Entry, &'static str> {
    let tokens = tokens(text)?;
    let [Token::Text(module), Token::Text(flag), rest @ ..] = &tokens[..] else {
        return Err("does not begin with a login module and `required`");
    };
    if !["required", "requisite", "sufficient", "optional"].contains(&flag.to_lowercase().as_str()) {
        return Err("lacks `required` after the login module");
    }
    let (mut rest, mut options) = (rest, BTreeMap::new());
    while let [Token::Text(name), Token::Sign('='), Token::Text(value), more @ ..] = rest {
        options.insert(name.clone(), value.clone());
        rest = more;
    }
    match rest {
        [Token::Sign(';')] => Ok(Entry { module: module.clone(), options }),
        [Token::Sign(';'), ..] => Err("goes on after its semicolon"),
        [] => Err("does not end with a semicolon"),
        _ => Err("has an option that is not name=\"value\""),
    }
}

/// Splits as Java's `StreamTokenizer` does, except that a bare word may hold any character.
fn tokens(text: &str) -> Result<Vec<Token>, &'static str> {
    let (mut characters, mut tokens) = (text.chars().peekable(), Vec::new());
    while let Some(first) = characters.next() {
        match first {
            '=' | ';' => tokens.push(Token::Sign(first)),
            '"' | '\'' => {
                tokens.push(Token::Text(quoted(&mut characters, first).ok_or("has a quote that is not closed")?))
            }
            '“' | '”' | '‘' | '’' => return Err("has typographic quotes where plain ones belong"),
            '/' if characters.next_if_eq(&'/').is_some() => while characters.next_if(|next| *next != '\n').is_some() {},
            '/' if characters.next_if_eq(&'*').is_some() => {
                while characters.next().is_some_and(|next| next != '*' || characters.next_if_eq(&'/').is_none()) {}
            }
            _ if first.is_whitespace() => {}
            _ => {
                let rest =
                    std::iter::from_fn(|| characters.next_if(|next| !next.is_whitespace() && !"=;\"'".contains(*next)));
                tokens.push(Token::Text(std::iter::once(first).chain(rest).collect()));
            }
        }
    }
    Ok(tokens)
}

fn quoted(characters: &mut Peekable<Chars<'_>>, quote: char) -> Option<String> {
    let mut text = String::new();
    loop {
        match characters.next()? {
            closing if closing == quote => return Some(text),
            '\\' => text.push(escaped(characters)?),
            plain => text.push(plain),
        }
    }
}

fn escaped(characters: &mut Peekable<Chars<'_>>) -> Option<char> {
    Some(match characters.next()? {
        'a' => '\x07',
        'b' => '\x08',
        'f' => '\x0c',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'v' => '\x0b',
        first @ '0'..='7' => {
            let more = std::iter::from_fn(|| characters.next_if(|next| next.is_digit(8)));
            let digits = std::iter::once(first).chain(more.take(if first <= '3' { 2 } else { 1 }));
            digits.fold(0, |code, digit| code * 8 + (digit as u8 - b'0')).into()
        }
        other => other,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_escapes_and_comments_follow_java() {
        let entry = parse(r#"a.B Required /* x="y"; */ username = ann password='p "q";\'\\\101\t' ; // end"#).unwrap();
        assert_eq!(entry.module, "a.B");
        assert_eq!(entry.options.into_values().collect::<Vec<_>>(), ["p \"q\";'\\A\t", "ann"]);
    }

    #[test]
    fn each_mistake_is_named() {
        for (text, problem) in [
            ("a.B required username=\"ann\"", "semicolon"),
            ("a.B username=\"ann\";", "lacks `required`"),
            ("a.B required username=\"ann;", "not closed"),
            ("a.B required username=“ann”;", "typographic"),
            ("a.B required username;", "option"),
            ("a.B required; a.C required;", "goes on"),
        ] {
            assert!(parse(text).err().unwrap().contains(problem), "{text}");
        }
    }
}
