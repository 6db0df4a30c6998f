//! Finds the name that a misspelt one was meant to be. Error messages use `did_you_mean`.

/// The candidate closest to `typed`, if any is close enough that `typed` is likely to be a typo or an abbreviation of
/// it.
pub fn nearest<S: AsRef<str>>(typed: &str, candidates: impl IntoIterator<Item = S>) -> Option<S> {
    let lower = typed.to_lowercase();
    let length = lower.chars().count();
    let allowed = (length / 3).clamp(1, 3);
    let score = |name: &str| {
        let name = name.to_lowercase();
        let edits = strsim::damerau_levenshtein(&lower, &name);
        let shorter = length.min(name.len());
        let abbreviates =
            shorter >= 3 && (name.starts_with(&lower) || (lower.starts_with(&name) && 2 * name.len() > length));
        let closeness = if edits <= allowed && edits < length { edits } else { allowed + edits };
        (closeness <= allowed || abbreviates).then(|| (closeness, name.chars().next() != lower.chars().next()))
    };
    candidates
        .into_iter()
        .filter(|name| name.as_ref() != typed)
        .filter_map(|name| Some((score(name.as_ref())?, name)))
        .min_by(|a, b| (a.0, a.1.as_ref()).cmp(&(b.0, b.1.as_ref())))
        .map(|(_, name)| name)
}

/// Returns "; did you mean `name`?" to append to a message, or an empty string if no candidate is close.
pub fn did_you_mean<S: AsRef<str>>(typed: &str, candidates: impl IntoIterator<Item = S>) -> String {
    nearest(typed, candidates).map_or_else(String::new, |name| format!("; did you mean `{}`?", name.as_ref()))
}

#[cfg(test)]
mod tests {
    use super::nearest;

    #[test]
    fn slips_and_abbreviations_are_recognised_but_strangers_are_not() {
        let names = ["mass", "speed", "spring", "position"];
        assert_eq!(nearest("sped", names), Some("speed"));
        assert_eq!(nearest("Mass", names), Some("mass"));
        assert_eq!(nearest("pos", names), Some("position"));
        assert_eq!(nearest("banana", names), None);
    }
}
