//! The largest rectangle of a grid a few cells thick: the longest run in the AND of each range of
//! its lines.

use std::ops::Range;

use super::Rect;
use super::min_sizes::MinSizes;
use crate::solve::square::bitwise::exact_runs::{next_run, run_end, run_start};
use crate::solve::square::bitwise::row_cache::and_words;
use crate::solve::square::thin::{LineWords, Lines};

/// What one thread has seen of the AND of some lines.
#[derive(Clone, Default)]
struct LineRuns {
    /// The first of the longest, counting only what lies within a segment.
    longest: Range<usize>,
    /// Those at either end of a segment, which may go on in the next.
    at_seams: Vec<Range<usize>>,
}

impl LineRuns {
    fn scan(&mut self, words: &[u64], cols: &Range<usize>) {
        let placed = |run: Range<usize>| cols.start + run.start..cols.start + run.end;
        let head = run_end(words, 0..cols.len());
        let tail = run_start(words, head..cols.len());
        let ends = [0..head, tail..cols.len()];
        self.at_seams.extend(ends.into_iter().filter(|run| !run.is_empty()).map(placed));
        let mut from = head;
        while let Some(run) = next_run(words, from..tail, self.longest.len() + 1) {
            from = run.end;
            self.longest = placed(run);
        }
    }
}

/// Every range of `0..count`, with those of one start together and the shortest first.
fn line_ranges(count: usize) -> impl Iterator<Item = Range<usize>> {
    (0..count).flat_map(move |first| (first + 1..=count).map(move |end| first..end))
}

pub(super) fn largest(lines: &Lines<'_>, min_sizes: MinSizes) -> Option<Rect> {
    let scan = |(all_runs, shared): &mut (Vec<LineRuns>, Vec<u64>), words: &mut LineWords| {
        all_runs.resize(line_ranges(lines.count()).count(), LineRuns::default());
        for (range, runs) in line_ranges(lines.count()).zip(all_runs) {
            let line = &words.lines[range.end - 1];
            if range.len() == 1 {
                shared.clone_from(line)
            } else {
                and_words(shared, line)
            }
            runs.scan(shared, &words.cols);
        }
    };
    let workers: Vec<_> = lines.visit(scan).map(|(all_runs, _)| all_runs).collect();
    let mut found = Vec::new();
    for (index, range) in line_ranges(lines.count()).enumerate() {
        let seen = workers.iter().filter_map(|all_runs| all_runs.get(index));
        let mut at_seams: Vec<_> = seen.clone().flat_map(|runs| runs.at_seams.clone()).collect();
        at_seams.sort_unstable_by_key(|run| run.start);
        let joined = at_seams
            .chunk_by(|left, right| left.end == right.start)
            .map(|parts| parts[0].start..parts[parts.len() - 1].end);
        let rects = joined
            .chain(seen.map(|runs| runs.longest.clone()))
            .map(|run| Rect::new(range.len(), run.len(), range.start, run.start))
            .map(|rect| rect.transposed_if(lines.transposed))
            .filter(|rect| min_sizes.allow(rect.height, rect.width));
        found.extend(rects.max_by_key(Rect::rank));
    }
    found.into_iter().max_by_key(Rect::rank)
}
