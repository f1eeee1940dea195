<?xml version="1.0"?>
<calibration>
  <camera fx="160" fy="152" cx="87.5" cy="59.5" k1="-0.25" k2="0.0625" p1="0" p2="0"/>
</calibration>
