"""`cceinterp fix`: a run is recorded, edits are weighed on the recording, and reruns prove the ones chosen."""
