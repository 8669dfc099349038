//! The options in a page's address, of which a bad one spoils no other.

use super::Options;
use crate::setup::Setup;

/// Keys that sites add to the links that they pass on.
const TRACKING: [&str; 8] = ["utm_", "fbclid", "gclid", "msclkid", "igshid", "mc_", "ref", "_ga"];

/// The setup from every good option, and what is wrong with each of the rest.
pub fn read<'a>(pairs: impl Iterator<Item = (&'a str, &'a str)>) -> (Setup, Vec<String>) {
    let attempt =
        |pairs: &[(&str, &str)]| Setup::new(None, &Options::from_pairs(pairs.iter().copied())?);
    let is_ours = |&(key, _): &(&str, &str)| !TRACKING.iter().any(|it| key.starts_with(it));
    // An address turns the plus of a moment's offset into a space.
    let with_plus = |(key, value): (&'a str, &str)| {
        let is_moment = key.eq_ignore_ascii_case("time") && value.contains(['T', 't']);
        (key, if is_moment { value.trim().replace(' ', "+") } else { value.into() })
    };
    let pairs: Vec<_> = pairs.filter(is_ours).map(with_plus).collect();
    let mut left: Vec<_> = pairs.iter().map(|(key, value)| (*key, value.as_str())).collect();
    if let Ok(setup) = attempt(&left) {
        return (setup, Vec::new());
    }
    let (mut setup, mut good) = (Setup::of(Default::default()), Vec::new());
    // One may be good only after another, as a large near is after a larger far.
    loop {
        let (count, mut faults) = (left.len(), Vec::new());
        left.retain(|&pair| match attempt(&[&good[..], &[pair]].concat()) {
            Ok(better) => {
                setup = better;
                good.push(pair);
                false
            }
            Err(error) => {
                faults.push(format!("{}={} was not used: {error:#}", pair.0, pair.1));
                true
            }
        });
        if left.len() == count {
            return (setup, faults);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_good_option_acts_and_a_bad_one_is_named() {
        let address =
            "near=3000&fbclid=x&fovy=200&utm_source=x&far=9000&time=2026-06-21T18:30:00 02:00";
        let (setup, faults) = read(address.split('&').filter_map(|pair| pair.split_once('=')));
        assert_eq!((setup.lens.near, setup.lens.far), (3000.0, 9000.0));
        assert_eq!(setup.clock.date_time().to_string(), "2026-06-21T16:30:00");
        assert!(faults.len() == 1 && faults[0].starts_with("fovy=200"), "{faults:?}");
    }
}
