use std::ops::Range;

/// Splits a paragraph into lines of about equal width, as few as fit in `max_px`.
///
/// Each of `letters` comes with its advance. A word is never split.
pub(super) fn wrap(letters: &[(char, f32)], max_px: f32) -> Vec<Range<usize>> {
    let total_px: f32 = letters.iter().map(|(_, advance_px)| advance_px).sum();
    let target_px = total_px / (total_px / max_px).ceil().max(1.0);
    // For each place where a line can end: its index, the width before it, the least cost of the
    // lines up to it, and the place where the last of those starts.
    let (mut ends, mut pen_px) = (vec![(0, 0.0, 0.0, 0)], 0.0);
    for (index, &(letter, advance_px)) in letters.iter().enumerate() {
        pen_px += advance_px;
        let next = letters.get(index + 1).map(|&(next, _)| next);
        if next.is_some_and(|next| total_px <= max_px || !can_break(letter, next)) {
            continue;
        }
        let costs = ends.iter().map(|&(_, start_px, cost, _): &(usize, f32, f32, usize)| {
            let excess_px = pen_px - start_px - target_px;
            // A short last line looks better than a short first one.
            let weight = if next.is_some() {
                1.0
            } else if excess_px < 0.0 {
                0.5
            } else {
                2.0
            };
            cost + weight * excess_px * excess_px
        });
        let (start, cost) =
            costs.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
        ends.push((index + 1, pen_px, cost, start));
    }
    let chain = std::iter::successors(Some(ends.len() - 1), |&end| {
        Some(ends[end].3).filter(|&start| start > 0)
    });
    let mut lines: Vec<_> = chain.map(|end| ends[ends[end].3].0..ends[end].0).collect();
    lines.reverse();
    lines
}

fn can_break(before: char, after: char) -> bool {
    let is_ideograph = |letter| matches!(letter, '\u{3040}'..='\u{9fff}' | '\u{f900}'..='\u{faff}');
    matches!(before, ' ' | '-' | '/' | '&' | '+' | '·' | '\u{200b}' | '\u{2010}' | '–')
        && after != ' '
        || is_ideograph(after)
}

#[test]
fn lines_are_balanced_and_words_whole() {
    let lines = |text: &'static str, max_px| {
        let letters = Vec::from_iter(text.chars().map(|letter| (letter, 1.0)));
        Vec::from_iter(wrap(&letters, max_px).into_iter().map(|line| &text[line]))
    };
    assert_eq!(lines("Hall in Tirol", 20.0), ["Hall in Tirol"]);
    assert_eq!(lines("Sankt Anton am Arlberg", 16.0), ["Sankt Anton ", "am Arlberg"]);
    assert_eq!(lines("Hafelekarspitze", 4.0), ["Hafelekarspitze"]);
    assert_eq!(lines("", 4.0), [""]);
}
