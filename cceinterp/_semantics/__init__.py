"""What instructions do. An entry of isa/ names its function here as module:function."""
