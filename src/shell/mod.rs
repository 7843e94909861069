//! The state as a tree of files, and the commands that browse it.
