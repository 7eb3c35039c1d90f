<?xml version="1.0" encoding="ISO-8859-1"?>
<invocation xmlns="http://pegasus.isi.edu/schema/invocation" version="2.3" start="2024-05-01T03:00:20.000-07:00" duration="2.5" transformation="demo::join:1.0" derivation="all" hostname="n2">
  <mainjob start="2024-05-01T03:00:20.010-07:00" duration="2.4">
    <usage maxrss="1024"/>
    <status raw="0"><regular exitcode="0"/></status>
    <statcall error="0"><file name="/usr/bin/cat"/></statcall>
    <argument-vector><arg nr="1">a.tile</arg></argument-vector>
  </mainjob>
  <machine><linux><cpu count="2"/></linux></machine>
  <statcall error="0" id="final" lfn="whole"><file name="/scratch/whole"/><statinfo size="456"/></statcall>
</invocation>
