"""What the commands do with a recording, a scenario or their results, and the pages that they write."""
