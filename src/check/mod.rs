//! Findings about a node, one small rule each, and the comparison of copies.
