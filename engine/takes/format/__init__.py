"""The bytes of a take: records, frames and the file around them."""
