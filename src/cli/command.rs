//! Building clap's parser from declared options, and filling those options from what it parsed.

use clap::builder::{PossibleValue, PossibleValuesParser};
use clap::{Arg, ArgAction, ArgMatches};

use super::Status;
use crate::Result;
use crate::batch::Control;
use crate::options::{self, Arity, Field, Flag, Given, Setting};

/// The options of a command, and what the command does with them.
pub(super) trait Run: Field {
    fn run(&self, control: &Control) -> Result<Status>;

    /// Whether help lists `word` among the values of `flag`. Hidden words are still parsed, so that
    /// `run` can explain why it refuses them.
    fn offers(&self, _flag: &str, _word: &str) -> bool {
        true
    }

    /// Adjusts the help that was built from the options.
    fn amend(&self, command: clap::Command) -> clap::Command {
        command
    }
}

pub(super) struct Command {
    name: &'static str,
    about: String,
    /// The end of its help.
    examples: &'static str,
    body: Body,
}

enum Body {
    Options(Box<dyn Run>),
    Commands(Vec<Command>),
}

impl Command {
    /// `defaults` are its options with no flag given.
    pub(super) fn new(
        name: &'static str,
        about: &str,
        examples: &'static str,
        defaults: impl Run + 'static,
    ) -> Self {
        Self { name, about: about.into(), examples, body: Body::Options(Box::new(defaults)) }
    }

    pub(super) fn group(
        name: &'static str,
        about: &str,
        examples: &'static str,
        commands: Vec<Self>,
    ) -> Self {
        Self { name, about: about.into(), examples, body: Body::Commands(commands) }
    }

    /// Builds the parser. Only commands whose names pass `has_flags` get their flags, since
    /// building all of them would slow down every start.
    pub(super) fn for_clap(&self, has_flags: &dyn Fn(&str) -> bool) -> clap::Command {
        let command = clap::Command::new(self.name).about(&self.about).after_help(self.examples);
        match &self.body {
            Body::Commands(commands) => commands
                .iter()
                .fold(command, |command, inner| command.subcommand(inner.for_clap(has_flags)))
                .subcommand_required(true)
                .arg_required_else_help(true),
            Body::Options(defaults) if has_flags(self.name) => {
                let settings = options::settings(&**defaults).into_iter();
                defaults.amend(settings.fold(command, |to, it| to.arg(argument(&it, &**defaults))))
            }
            Body::Options(_) => command,
        }
    }

    /// The command that `matches` names, with its options set and checked.
    pub(super) fn chosen(self, matches: &ArgMatches) -> Result<Box<dyn Run>> {
        match self.body {
            Body::Commands(commands) => {
                let (name, inner) = matches.subcommand().expect("clap requires a command");
                let command = commands.into_iter().find(|command| command.name == name);
                command.expect("clap knows no other commands").chosen(inner)
            }
            Body::Options(mut chosen) => {
                let given = given(&options::settings(&*chosen), matches);
                options::parse(&mut *chosen, given, self.name)?;
                chosen.validate()?;
                Ok(chosen)
            }
        }
    }
}

fn argument(setting: &Setting, command: &dyn Run) -> Arg {
    let Setting { flag, arity, hint, .. } = *setting;
    let mut help = flag.help();
    // A default of 0 means "none" or "the first", as the help itself says.
    let default = setting.texts.join(",");
    if !(flag.is_required || default.is_empty() || default == "0") {
        help += &format!(" [default: {default}]");
    }
    let mut argument = Arg::new(flag.name).help(help).help_heading(flag.heading);
    if !flag.is_positional {
        argument = argument.long(flag.long()).short(flag.short).visible_aliases(flag.alias);
    }
    if arity == Arity::Switch {
        return argument.action(ArgAction::SetTrue);
    }
    let action = if arity == Arity::One { ArgAction::Set } else { ArgAction::Append };
    argument = argument.action(action).value_name(flag.value_name).required(flag.is_required);
    if flag.takes_several {
        argument = argument.num_args(1..);
    }
    let words = (setting.words)();
    if words.is_empty() {
        let may_be_negative = !matches!(hint, "Path" | "str" | "int");
        return argument
            .value_parser(clap::value_parser!(std::ffi::OsString))
            .allow_hyphen_values(may_be_negative);
    }
    let words = words.into_iter().map(|word| {
        let is_hidden = !command.offers(flag.name, &word.name);
        let value = PossibleValue::new(word.name).aliases(word.aliases).hide(is_hidden);
        if word.help.is_empty() { value } else { value.help(word.help) }
    });
    let comma = (arity == Arity::Listed).then_some(',');
    argument.value_parser(PossibleValuesParser::new(words)).ignore_case(true).value_delimiter(comma)
}

/// The flags that clap found on the command line.
fn given(settings: &[Setting], matches: &ArgMatches) -> Given {
    let mut given = Given::default();
    for &Setting { flag: Flag { name, .. }, arity, .. } in settings {
        if arity == Arity::Switch {
            if matches.get_flag(name) {
                given.switch_on(name);
            }
        } else if let Some(texts) = matches.get_raw(name) {
            given.add(name, texts.map(Into::into).collect());
        }
    }
    given
}
