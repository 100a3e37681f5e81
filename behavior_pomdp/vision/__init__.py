"""Pictures to numbers: region tracker, flow, Zernike basis and skin blobs."""
