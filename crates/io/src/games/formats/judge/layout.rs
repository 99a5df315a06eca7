//! Telling from the start of a file of numbers whether it holds games or a grid, and whether each
//! game starts a line.

use std::collections::HashSet;

use gridmill_core::game::SIZES;

use crate::Error;
use crate::bytes::HEAD_BYTES;
use crate::games::part::Flaw;
use crate::games::text::{self, MAX_TITLE_LINES, expected, fields, integer, offset};

/// Enough numbers for several of the longest real games.
const SAMPLE: usize = 8192;
/// Games with fewer moves are rare, and small numbers in other files are common.
const FEWEST_MOVES: i64 = 5;

/// The first numbers of a file, after any title lines.
pub(super) struct NumberSample<'a> {
    /// The byte at which the titles end.
    pub(super) start: usize,
    first_line: &'a [u8],
    /// `None` stands for a field that is not a whole number.
    numbers: Vec<Option<i64>>,
    /// The number of fields on each line.
    widths: Vec<usize>,
    is_whole_file: bool,
}

/// Whether a line is a title, which is mostly words. A game with a stray word is mostly numbers.
fn is_title(line: &[u8]) -> bool {
    let numbers = fields(line).filter(|field| integer(field).is_some()).count();
    let words = fields(line).count() - numbers;
    let opens_with_word = fields(line).next().is_some_and(|field| integer(field).is_none());
    numbers <= words || (opens_with_word && numbers <= 4)
}

fn is_coordinate(number: &Option<i64>) -> bool {
    number.is_some_and(|number| (1..=*SIZES.end() as i64).contains(&number))
}

/// Whether a game's first number is the count of the pairs after it.
fn has_its_count(game: &[Option<i64>]) -> bool {
    game[0] == Some(game.len() as i64 / 2)
}

/// Whether these look like real games: most have moves, and most early moves are on free points of
/// a board.
fn look_played(games: &[&[Option<i64>]]) -> bool {
    let mut moves = 0;
    let mut sound = 0;
    for game in games {
        let points: Vec<_> = game[1..].chunks_exact(2).take(32).collect();
        let is_sound = |&at: &usize| {
            points[at].iter().all(is_coordinate) && !points[..at].contains(&points[at])
        };
        moves += points.len();
        sound += (0..points.len()).filter(is_sound).count();
    }
    let empty = games.iter().filter(|game| game[0] == Some(0)).count();
    2 * empty <= games.len() && 3 * sound >= 2 * moves
}

impl<'a> NumberSample<'a> {
    pub(super) fn of(head: &'a [u8]) -> Self {
        let all = text::lines(text::uncut(head));
        let titles = all.clone().take(MAX_TITLE_LINES).take_while(|line| is_title(line)).count();
        let mut lines = all.clone().skip(titles).peekable();
        let first_line = lines.peek().copied().or(all.clone().next()).unwrap_or(head);
        let mut numbers = Vec::new();
        let mut widths = Vec::new();
        while numbers.len() < SAMPLE
            && let Some(line) = lines.next()
        {
            let before = numbers.len();
            numbers.extend(fields(line).map(integer));
            widths.push(numbers.len() - before);
        }
        let is_whole_file = head.len() < HEAD_BYTES && lines.next().is_none();
        Self { start: offset(head, first_line), first_line, numbers, widths, is_whole_file }
    }

    /// The error for a file that clearly holds no games, even under `--from judge`.
    pub(super) fn objection(&self) -> Option<Flaw<'a>> {
        let error = match self.numbers.first() {
            None if text::trim(self.first_line).is_empty() => return None,
            None | Some(None) if !self.games_open_lines() => {
                expected("a move count or the opening of another game format", self.first_line)
            }
            _ if self.is_table()
                && self.is_binary()
                && self.widths.len() > 1
                && !self.is_pair_a_line() =>
            {
                Error::malformed("these rows of 0 and 1 are a grid, not games")
            }
            _ if self.widths.len() > 1
                && self.widths.iter().all(|&width| width == 2)
                && !self.counts_add_up() =>
            {
                expected("a move count before the moves", self.first_line)
            }
            _ => return None,
        };
        Some((error, self.first_line))
    }

    /// The sample split into games at each line with an odd number of fields.
    fn games_by_line(&self) -> Vec<&[Option<i64>]> {
        let mut starts = Vec::new();
        let mut at = 0;
        for width in &self.widths {
            starts.extend((width % 2 == 1).then_some(at));
            at += width;
        }
        starts.extend(self.is_whole_file.then_some(at));
        starts.windows(2).map(|ends| &self.numbers[ends[0]..ends[1]]).collect()
    }

    /// The sample split into games by their counts, up to the first number that is no count.
    fn games_by_count(&self) -> Vec<&[Option<i64>]> {
        let mut games = Vec::new();
        let mut rest = &self.numbers[..];
        while let Some(&Some(count @ 0..=0xffff)) = rest.first() {
            let (game, after) = rest.split_at(rest.len().min(1 + 2 * count as usize));
            games.push(game);
            rest = after;
        }
        games
    }

    /// Whether each game starts a line, so that `by_line` can read the file.
    pub(super) fn games_open_lines(&self) -> bool {
        let games = self.games_by_line();
        let right = games.iter().filter(|game| has_its_count(game)).count();
        (right > 0 && 2 * right >= games.len())
            || (self.is_pair_a_line() && !(self.is_whole_file && self.counts_add_up()))
    }

    /// Whether the numbers make plausible games.
    pub(super) fn is_likely(&self) -> bool {
        if self.numbers.is_empty() || self.is_pair_a_line() {
            return true;
        }
        if self.games_open_lines() {
            // Lines and counts agree by chance only in a table, whose lines are equally long.
            let games = self.games_by_line();
            let right = games.iter().filter(|game| has_its_count(game)).count();
            let is_exact = right == games.len();
            return games.len() < 4
                || !self.is_table()
                || (4 * right >= 3 * games.len()
                    && (look_played(&games) || (is_exact && self.is_binary())));
        }
        let games = self.games_by_count();
        let long = games.iter().filter(|game| game[0] >= Some(FEWEST_MOVES)).count();
        let are_long = 10 * long >= 9 * games.len();
        let is_wide_table = self.is_table() && self.widths.len() > 2 && self.widths[1] > 1;
        let has_support = match (self.is_whole_file, self.counts_add_up()) {
            (true, true) => are_long || !is_wide_table,
            (false, true) => are_long || games.iter().all(|game| game[0] == games[0][0]),
            // A file that was cut short or damaged has whole games before that.
            (_, false) => long == games.len() && games.len() > 2 && !is_wide_table,
        };
        has_support && look_played(&games)
    }

    /// Whether the file is surely judge text, and not a grid or other numbers. Format detection
    /// uses this.
    pub(super) fn holds_games(&self) -> bool {
        self.has_shape_of_games() && self.is_likely()
    }

    /// Whether the numbers are mostly coordinates, and their lines are not those of a grid.
    fn has_shape_of_games(&self) -> bool {
        let coordinates =
            self.numbers.iter().skip(1).filter(|number| is_coordinate(number)).count();
        if coordinates < 2 || 2 * coordinates < self.numbers.len() - 1 {
            return false;
        }
        if self.is_pair_a_line() {
            let is_square_grid = self.widths == [1, 2, 2] && self.numbers[0] == Some(2);
            return !is_square_grid && (!self.is_binary() || !self.numbers.contains(&Some(0)));
        }
        if self.is_binary() {
            return false;
        }
        if !self.is_table() {
            return self.games_open_lines() || self.counts_add_up();
        }
        let is_a_list = self.widths.len() == 1 || self.widths.iter().all(|&width| width == 1);
        self.first_game_is_plausible()
            && (self.games_open_lines() || (is_a_list && self.counts_add_up()))
    }

    /// Whether the lines are equally long, but for a first that may give the shape.
    fn is_table(&self) -> bool {
        let rows = match self.widths[..] {
            [1, width, ..] if self.numbers[0] == Some(width as i64) => &self.widths[1..],
            [2, width, ..] if self.numbers[1] == Some(width as i64) => &self.widths[1..],
            _ => &self.widths,
        };
        rows.windows(2).all(|pair| pair[0] == pair[1])
    }

    /// Whether all is 0 or 1, but for a first line that may give the shape.
    fn is_binary(&self) -> bool {
        let shape = self.widths.first().copied().filter(|&width| width <= 2).unwrap_or(0);
        self.numbers[shape..].iter().all(|number| matches!(number, Some(0 | 1)))
    }

    /// Whether a count stands alone on the first line, and most lines hold one move.
    fn is_pair_a_line(&self) -> bool {
        let pairs = self.widths.iter().filter(|&&width| width == 2).count();
        self.widths.starts_with(&[1, 2]) && 5 * pairs >= 4 * (self.widths.len() - 1)
    }

    /// Whether hopping from count to count meets only counts, and ends with the file.
    fn counts_add_up(&self) -> bool {
        let mut at = 0;
        while let Some(&Some(count @ 0..=0xffff)) = self.numbers.get(at) {
            at += 1 + 2 * count as usize;
        }
        at == self.numbers.len() || (at > self.numbers.len() && !self.is_whole_file)
    }

    /// Whether the first game has a few moves, and nearly all on different points.
    fn first_game_is_plausible(&self) -> bool {
        let count = self.numbers[0].unwrap_or(0).max(0) as usize;
        let points: HashSet<_> = self.numbers[1..].chunks_exact(2).take(count).collect();
        points.len() >= 3 && points.len() + 1 >= count
    }
}
