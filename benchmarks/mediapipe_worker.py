"""MediaPipe, in its own environment, which holds none of this project: run it by its path.

Arguments: `hands` or `pose`, the most hands to seek, and 1 to keep to one processor or 0.
Each line of input names a .npy file of BGR frames. Each line of output has their landmarks and
the CPU time that each frame took.
"""

import json
import os
import sys
import time


def main() -> None:
    kind, hands, one_processor = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
    if one_processor:
        # Before the imports, which size their thread pools.
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    import cv2
    import mediapipe
    import numpy as np

    if kind == "hands":
        solution = mediapipe.solutions.hands.Hands(model_complexity=0, max_num_hands=hands)
    else:
        solution = mediapipe.solutions.pose.Pose()  # the lite model is not in the wheel
    for line in sys.stdin:
        landmarks, seconds = [], []
        for picture in np.load(line.rstrip("\n")):
            start = time.process_time()
            result = solution.process(cv2.cvtColor(picture, cv2.COLOR_BGR2RGB))
            seconds.append(time.process_time() - start)
            if kind == "hands":
                found = result.multi_hand_landmarks[0] if result.multi_hand_landmarks else None
            else:
                found = result.pose_landmarks
            landmarks.append([(point.x, point.y) for point in found.landmark] if found else None)
        print(json.dumps({"landmarks": landmarks, "seconds": seconds}), flush=True)
        solution.reset()


if __name__ == "__main__":
    main()
