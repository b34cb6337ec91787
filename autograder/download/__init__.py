"""The first stage: from an LMS's download, or a plain folder, into `submitted/`."""
