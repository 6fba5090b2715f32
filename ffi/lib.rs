//! The C interface of libwebnn.
