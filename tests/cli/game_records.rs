//! Game records mean what their writers meant.
