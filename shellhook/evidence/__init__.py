"""Gathers facts about the files that a line would take: how many there are, and which of them have another copy.

Start at `survey.Survey`. `fates` judges each file, `order` allows for earlier commands, and `impact` sums it all up.
"""
