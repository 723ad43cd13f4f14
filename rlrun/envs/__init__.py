"""One vector interface over ALE and Gymnasium."""
