"""The students' website: pages, and notebooks that stand alone."""
