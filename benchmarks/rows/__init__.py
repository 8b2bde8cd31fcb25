"""The cases, by topic. Every module in this folder is found, so a new one needs no other edit."""
