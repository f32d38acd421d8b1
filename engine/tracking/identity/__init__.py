"""Who is who: lasting identities from the sensor's short-lived tracking ids."""
