"""What a person has allowed: exceptions, one-time passes and unlocks."""
