"""What every layer needs: arrays, storage, Parquet and errors."""
