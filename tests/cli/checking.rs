//! Generating datasets, checking results and comparing machines.
