//! Who beat whom, as one flat list of the pairs who met. A server's players form millions of pairs,
//! and sorting such a list is far quicker and smaller than a map of them.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::Add;

use super::elo::{self, Encounter};

/// The list of meetings is compacted whenever it has doubled, once it is this long.
const LEAST_TO_JOIN: usize = 1 << 20;

/// One player's wins, draws and losses.
#[derive(Clone, Copy, Default)]
pub(super) struct Outcomes {
    pub(super) wins: u64,
    pub(super) draws: u64,
    pub(super) losses: u64,
}

impl Outcomes {
    pub(super) fn games(self) -> u64 {
        self.wins + self.draws + self.losses
    }

    pub(super) fn score(self) -> f64 {
        self.half_points() as f64 / 2.0
    }

    fn half_points(self) -> u64 {
        2 * self.wins + self.draws
    }
}

impl Add for Outcomes {
    type Output = Self;

    fn add(self, more: Self) -> Self {
        Self {
            wins: self.wins + more.wins,
            draws: self.draws + more.draws,
            losses: self.losses + more.losses,
        }
    }
}

/// Games between two players with one result.
#[derive(Clone, Copy)]
struct Meeting {
    player: u32,
    opponent: u32,
    /// What each game gave `player`: 0, 1 or 2.
    half_points: u8,
    games: u32,
}

impl Meeting {
    fn key(&self) -> (u64, u8) {
        (u64::from(self.player) << 32 | u64::from(self.opponent), self.half_points)
    }

    fn reversed(self) -> Self {
        Self {
            player: self.opponent,
            opponent: self.player,
            half_points: 2 - self.half_points,
            ..self
        }
    }

    fn outcomes(&self) -> Outcomes {
        let if_worth =
            |half_points| if self.half_points == half_points { self.games.into() } else { 0 };
        Outcomes { wins: if_worth(2), draws: if_worth(1), losses: if_worth(0) }
    }
}

/// Sorts meetings, and merges those of the same players and result.
fn join(meetings: &mut Vec<Meeting>) {
    meetings.sort_unstable_by_key(Meeting::key);
    meetings.dedup_by(|later, kept| {
        let sum = kept.games.checked_add(later.games).filter(|_| later.key() == kept.key());
        sum.map(|sum| kept.games = sum).is_some()
    });
}

/// The games of one table, in the order in which they were added.
#[derive(Default)]
pub(super) struct Results {
    /// Each player's number, by name.
    numbers: HashMap<Box<str>, u32>,
    /// In each, `player` is black.
    meetings: Vec<Meeting>,
    /// The length of `meetings` after it was last compacted.
    joined: usize,
}

impl Results {
    /// `result` is `black`, `white` or `draw`.
    pub(super) fn add(&mut self, black: &str, white: &str, result: &str) {
        let [player, opponent] = [black, white].map(|name| {
            let next = self.numbers.len() as u32;
            self.numbers
                .get(name)
                .copied()
                .unwrap_or_else(|| *self.numbers.entry(name.into()).or_insert(next))
        });
        let half_points = u8::from(result != "white") + u8::from(result == "black");
        self.meetings.push(Meeting { player, opponent, half_points, games: 1 });
        if self.meetings.len() >= LEAST_TO_JOIN.max(2 * self.joined) {
            join(&mut self.meetings);
            self.joined = self.meetings.len();
        }
    }

    /// Numbers the players by name, so that nothing depends on the order of the games.
    pub(super) fn sorted(self) -> SortedResults {
        let mut players: Vec<_> = self.numbers.into_iter().collect();
        players.sort_unstable();
        let mut places = vec![0; players.len()];
        (0..).zip(&players).for_each(|(place, (_, number))| places[*number as usize] = place);
        let mut meetings = self.meetings;
        for meeting in &mut meetings {
            meeting.player = places[meeting.player as usize];
            meeting.opponent = places[meeting.opponent as usize];
        }
        join(&mut meetings);
        SortedResults { names: players.into_iter().map(|(name, _)| name).collect(), meetings }
    }
}

pub(super) struct SortedResults {
    names: Vec<Box<str>>,
    meetings: Vec<Meeting>,
}

pub(super) struct Standing<'a> {
    pub(super) player: &'a str,
    /// As black, and as white.
    pub(super) by_colour: [Outcomes; 2],
    pub(super) elo: f64,
}

impl SortedResults {
    /// The players, sorted by score and then by name.
    pub(super) fn standings(&self) -> Vec<Standing<'_>> {
        let played = self.meetings.iter().filter(|meeting| meeting.player != meeting.opponent);
        let encounters = played.map(|&Meeting { player, opponent, half_points, games }| {
            Encounter { players: [player, opponent], games, share: f32::from(half_points) / 2.0 }
        });
        let ratings = elo::ratings(self.names.len(), &encounters.collect::<Vec<_>>());
        let rated = self.names.iter().zip(ratings);
        let mut standings: Vec<_> = rated
            .map(|(player, elo)| Standing { player, by_colour: Default::default(), elo })
            .collect();
        for &meeting in &self.meetings {
            for (colour, side) in [meeting, meeting.reversed()].into_iter().enumerate() {
                let total = &mut standings[side.player as usize].by_colour[colour];
                *total = *total + side.outcomes();
            }
        }
        standings.sort_by_key(|Standing { by_colour: [black, white], .. }| {
            Reverse((*black + *white).half_points())
        });
        standings
    }

    /// Each player's results against each opponent, in the order of their names.
    pub(super) fn crosstable(&self) -> impl Iterator<Item = (&str, &str, Outcomes)> {
        let mut sides: Vec<_> =
            self.meetings.iter().flat_map(|&meeting| [meeting, meeting.reversed()]).collect();
        join(&mut sides);
        let mut sides = sides.into_iter().peekable();
        std::iter::from_fn(move || {
            let first = sides.next()?;
            let mut outcomes = first.outcomes();
            while let Some(more) = sides.next_if(|next| next.key().0 == first.key().0) {
                outcomes = outcomes + more.outcomes();
            }
            Some((
                &*self.names[first.player as usize],
                &*self.names[first.opponent as usize],
                outcomes,
            ))
        })
    }
}
