//! Enums whose variants users pick by name, with their documentation as help.

/// An enum that [`choices!`](crate::choices) declared.
pub trait Choice: Copy + PartialEq + 'static {
    const VARIANTS: &'static [Variant<Self>];

    fn all() -> impl Iterator<Item = Self> {
        Self::VARIANTS.iter().map(|variant| variant.value)
    }

    /// The variant's name as users type it.
    fn word(self) -> String {
        let own = Self::VARIANTS.iter().find(|variant| variant.value == self);
        kebab_case(own.expect("every variant is listed").identifier)
    }

    /// The variant with this name or alias, in any letter case.
    fn of_word(word: &str) -> Option<Self> {
        let mut variants = Self::VARIANTS.iter();
        variants.find(|it| is_named(word, it.identifier, it.aliases)).map(|it| it.value)
    }
}

fn is_named(word: &str, identifier: &str, aliases: &str) -> bool {
    word.eq_ignore_ascii_case(&kebab_case(identifier))
        || aliases.split_whitespace().any(|alias| word.eq_ignore_ascii_case(alias))
}

/// The `FromStr` of a choice.
pub fn parse<T: Choice>(word: &str) -> crate::Result<T> {
    T::of_word(word).ok_or_else(|| {
        let words: Vec<_> = T::all().map(T::word).collect();
        crate::Error::usage(format!("{word:?} is not one of {}", words.join(", ")))
    })
}

pub struct Variant<T> {
    pub value: T,
    pub identifier: &'static str,
    pub docs: &'static str,
    /// Its other names, from `#[doc(alias = "...")]`, each followed by a space.
    pub aliases: &'static str,
}

/// `CaroOverline` as `caro-overline`.
pub fn kebab_case(identifier: &str) -> String {
    let mut word = String::new();
    for letter in identifier.chars() {
        if letter.is_ascii_uppercase() && !word.is_empty() {
            word.push('-');
        }
        word.push(letter.to_ascii_lowercase());
    }
    word
}

/// Declares an enum without fields, and implements [`Choice`] and `FromStr` for it. An enum that
/// implements `FromStr` itself starts with `@own_from_str`.
#[doc(hidden)]
#[macro_export]
macro_rules! choices {
    (@own_from_str $(#[$meta:meta])* $vis:vis enum $name:ident { $($(#[$($attribute:tt)*])* $variant:ident,)* }) => {
        $(#[$meta])*
        $vis enum $name {
            $($(#[$($attribute)*])* $variant,)*
        }

        impl $crate::support::choice::Choice for $name {
            const VARIANTS: &'static [$crate::support::choice::Variant<Self>] = &[$(
                $crate::support::choice::Variant {
                    value: Self::$variant,
                    identifier: stringify!($variant),
                    docs: concat!($($crate::text_of_attribute!(docs: $($attribute)*)),*),
                    aliases: concat!($($crate::text_of_attribute!(aliases: $($attribute)*)),*),
                },
            )*];
        }
    };
    ($(#[$meta:meta])* $vis:vis enum $name:ident $variants:tt) => {
        $crate::choices! { @own_from_str $(#[$meta])* $vis enum $name $variants }

        impl std::str::FromStr for $name {
            type Err = $crate::Error;

            fn from_str(word: &str) -> $crate::Result<Self> {
                $crate::support::choice::parse(word)
            }
        }
    };
}

/// The line of documentation or the alias that an attribute holds, or else no text.
#[doc(hidden)]
#[macro_export]
macro_rules! text_of_attribute {
    (docs: doc = $line:literal) => {
        concat!($line, "\n")
    };
    (aliases: doc(alias = $alias:literal)) => {
        concat!($alias, " ")
    };
    ($($other:tt)*) => {
        ""
    };
}
