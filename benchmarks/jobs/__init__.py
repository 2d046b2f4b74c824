"""One file a job. A side imports its libraries when it is called, since each environment has its own."""
