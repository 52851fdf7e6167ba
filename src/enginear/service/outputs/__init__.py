"""Send machines' states to a webhook, MQTT, people and Prometheus. Start at `output.py`."""
