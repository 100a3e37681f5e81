"""The paper's perception: a head and two hands as blobs of skin colour."""
