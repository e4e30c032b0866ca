//! Method handles, call sites and dynamic constants.
