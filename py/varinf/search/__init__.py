"""Finding a posterior and vetting its model, for the fits, the sampler and the checks alike."""
