// Each line once made simrun panic. It follows the set-up in words.rs.
