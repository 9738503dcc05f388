"""What every stage needs: places on disk, safe writes, threads and messages."""
