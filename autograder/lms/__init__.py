"""Learning management systems (LMSs): their downloads, grade files and feedback zips.

Each file in `systems/` holds all the ways of one, as a subclass of `protocol.Lms`.
"""
