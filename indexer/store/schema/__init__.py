"""What every engine stores of a record. A change here is a format change."""
