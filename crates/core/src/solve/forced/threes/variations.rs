//! Reads a proof back from the wins that the search has noted.

use std::cmp::Reverse;

use super::state::{Duty, Node, Search, Try};
use crate::game::Move;
use crate::solve::forced::budget::Halted;
use crate::solve::forced::proof::Proof;
use crate::solve::forced::spot::Spot;

/// Which of the defender's replies are followed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Replies {
    /// One that lasts longest.
    Longest,
    /// That, and then each other after which the attacker has no finish.
    All,
}

impl Search<'_> {
    /// The attacker's move in a won position, and the length of the win. `node.left` is a length
    /// that the proof is known to keep within.
    fn winning_move(&mut self, node: Node, duty: Duty) -> Result<(u8, Spot), Halted> {
        Ok(match self.list_attacks(duty, false)? {
            Some(finish) => (2, finish),
            None => self.table.win(node.key, node.left).expect("each win of a proof is noted"),
        })
    }

    /// Appends the proof of a won position that lies `ply` moves from the first.
    pub(super) fn read_proof(
        &mut self,
        node: Node,
        duty: Duty,
        ply: usize,
        replies: Replies,
        proof: &mut Proof,
    ) -> Result<(), Halted> {
        self.budget.count(1)?;
        let (length, stone) = self.winning_move(node, duty)?;
        proof.push(ply, stone.to_move())?;
        if length == 2 {
            return Ok(());
        }
        let node = self.after_attack(Node { left: length, ..node }, Try::alone(stone));
        let undo = self.board.play(stone, self.attacker);
        let mut defences = Vec::new();
        for defence in self.defences_to(stone)? {
            defences.push((self.after_defence(node, defence, Self::winning_move)?.0, defence));
        }
        defences.sort_by_key(|&(length, _)| Reverse(length));
        for (index, &(length, defence)) in defences.iter().enumerate() {
            if index == 0 || (replies == Replies::All && length > 2) {
                proof.push(ply + 1, defence.map_or(Move::PASS, Spot::to_move))?;
                self.after_defence(node, defence, |search, node, duty| {
                    search.read_proof(node, duty, ply + 2, replies, proof)
                })?;
            }
        }
        self.board.take_back(stone, self.attacker, &undo);
        Ok(())
    }

    /// The replies to this stone that the search tried. If there are none, one legal reply, by
    /// preference on a finish. `None` is a pass.
    fn defences_to(&mut self, stone: Spot) -> Result<Vec<Option<Spot>>, Halted> {
        for line in stone.lines() {
            if let Some(gap) =
                self.board.spots(line, self.board.shapes(line).five, self.attacker).next()
            {
                return Ok(vec![Some(gap)]);
            }
        }
        self.list_defences()?;
        if !self.tries.is_empty() {
            return Ok(self.tries.iter().map(|next| Some(next.stone)).collect());
        }
        let finish = self.list_attacks(Duty::Nothing, false)?;
        let size = self.board.finder.size;
        for spot in
            finish.into_iter().chain((0..size * size).map(|at| Spot::at((at / size, at % size))))
        {
            if self.board.words.stone(spot.point()).is_none()
                && !self.is_foul(spot, self.defender())?
            {
                return Ok(vec![Some(spot)]);
            }
        }
        Ok(vec![None])
    }

    fn after_defence<T>(
        &mut self,
        node: Node,
        defence: Option<Spot>,
        read: impl FnOnce(&mut Self, Node, Duty) -> T,
    ) -> T {
        let Some(stone) = defence else { return read(self, node, Duty::Nothing) };
        let key = self.stone_keys.with(node.key, stone, self.defender());
        let undo = self.board.play(stone, self.defender());
        let duty = self.duty(&stone.lines());
        let result = read(self, Node { key, ..node }, duty);
        self.board.take_back(stone, self.defender(), &undo);
        result
    }
}
