vouchers:
  type: function
  url: http://127.0.0.1:8715
  auth: { type: bearer, token: { secret: functions-token } }
