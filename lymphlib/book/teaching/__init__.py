"""Exercises, their answers, and copies of the book for students."""
