<?xml version="1.0"?>
<opencv_storage>
<image_width>176</image_width>
<image_height>120</image_height>
<camera_matrix type_id="opencv-matrix">
  <rows>3</rows><cols>3</cols><dt>d</dt>
  <data>160. 0. 87.5 0. 152. 59.5 0. 0. 1.</data></camera_matrix>
<distortion_coefficients type_id="opencv-matrix">
  <rows>5</rows><cols>1</cols><dt>d</dt>
  <data>-0.25 0.0625 0. 0. 0.</data></distortion_coefficients>
</opencv_storage>
