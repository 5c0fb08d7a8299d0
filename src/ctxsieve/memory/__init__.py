"""What a conversation has been told and has done, and the working state that follows from it."""
