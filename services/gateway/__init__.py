"""The only public port: keys, limits, routing, jobs and the OpenAPI document."""
