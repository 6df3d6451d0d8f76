"""One module a task: what its runs are asked, and how their answers are scored."""
